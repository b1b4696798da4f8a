//! Every tuned number of the simulation, with its reason. Units are metres, seconds and radians.

/// Shapes this close get contact points, so that the solver stops them before they overlap.
/// A wider margin would deflect near misses.
pub const CONTACT_MARGIN: f32 = 0.02;
/// A small shape's margin is this share of its reach instead.
pub const CONTACT_MARGIN_PER_RADIUS: f32 = 0.2;

/// Bounds are this share of a part's reach too large, so that they and their pairs last for many steps.
pub const BOUNDS_PADDING_PER_RADIUS: f32 = 0.05;
pub const MAX_BOUNDS_PADDING: f32 = 0.1;
/// Bounds also cover this many further steps of motion, up to the part's reach.
pub const BOUNDS_LOOKAHEAD_STEPS: f32 = 3.0;

/// A part that goes so many times its reach in a step is paired only with what it can meet on the way.
pub const STREAK_PER_RADIUS: f32 = 4.0;

/// A manifold is reused until its shapes have moved this share of the margin against each other, or of
/// the height of a hull's vertex that it left out. No other point can have come to touch by then.
pub const REUSE_PER_MARGIN: f32 = 0.5;
/// A stale point under a shape that rolls holds it back like a chock, so those get far less.
pub const ROLLING_REUSE_PER_MARGIN: f32 = 0.01;
/// A point that a hull keeps for its load is dropped once it has slid by this share of the margin. Where
/// faces are a few degrees apart, its gap is by then a tenth of a millimetre off.
pub const PERSISTENT_DRIFT_PER_MARGIN: f32 = 0.1;

/// A part keeps pairs with the triangles within this share of its reach, so that they last some steps.
pub const TRIANGLE_PADDING_PER_RADIUS: f32 = 0.25;

/// Two pieces of a floor are flush if neither stands out by this share of the margin, a millimetre,
/// or by this slope over its own size.
pub const FLUSH_PER_MARGIN: f32 = 0.05;
pub const FLUSH_SLOPE: f32 = 0.002;
/// Pieces bear a part as one slab if they are level within this share of the margin.
pub const LEVEL_PER_MARGIN: f32 = 0.005;
/// Two contacts push the same way if their normals are within this angle. A box's normals come in
/// large steps, but a ball's turns smoothly towards each seam, and the least of that is a bump.
pub const FLUSH_ANGLE: f32 = 0.035;
pub const ROLLING_FLUSH_ANGLE: f32 = 3e-4;

/// A normal within a degree of a face's is taken to be that face's.
pub const FACE_ANGLE: f32 = 0.0175;

/// Contacts are springs of this many cycles a substep: 30 Hz at 240 substeps a second. Stiffer ones
/// jitter with one iteration. This and the next four follow Erin Catto's soft step.
pub const CONTACT_CYCLES_PER_SUBSTEP: f32 = 0.125;
/// Against what cannot yield, twice as stiff is still stable, and keeps bodies out of walls.
pub const FIXED_CONTACT_CYCLES_PER_SUBSTEP: f32 = 0.25;
pub const CONTACT_DAMPING_RATIO: f32 = 10.0;
/// A turning contact sinks a little in every substep, and must come out sooner.
pub const TURNING_DAMPING_RATIO: f32 = 1.0;
pub const JOINT_CYCLES_PER_SUBSTEP: f32 = 0.25;
pub const JOINT_DAMPING_RATIO: f32 = 2.0;

/// A soft constraint may give way by this share of its body's size. A stack much softer than that buckles.
pub const MAX_SAG: f32 = 0.007;
/// A contact that would sag by so many times that begins a load path.
pub const PATH_STRAIN: f32 = 3.0;
/// A soft contact stops a mass this many times its own with a bounce, and so is watched for loads to come.
pub const HIGH_MASS_RATIO: f32 = 8.0;
/// Two machines are solved as one only where one is this many times as heavy as the parts that touch.
pub const HEAP_MASS_RATIO: f32 = 128.0;
/// More contacts than this are a heap rather than a path, and their active set would not settle.
pub const MAX_PATH_CONTACTS: usize = 64;
/// In an island with more loaded contacts than this, a path follows only the load that began it.
pub const MAX_LOADED_FOR_PATHS: usize = 512;
/// A factorisation may take this many products of blocks, a tenth of a millisecond, and this many for
/// each body. That is enough for a strip four bodies wide of any length.
pub const FILL_ALLOWANCE: usize = 2000;
pub const FILL_PER_BODY: usize = 16;

/// An island takes more substeps while a jointed body's axes go round by more than this in one.
pub const MAX_JOINTED_TURN: f32 = 0.3;
/// Sixty-four times the substeps bear four thousand times the load.
pub const MAX_SUBSTEP_DOUBLINGS: u32 = 6;
/// An island's substeps, times its bodies and constraints, stay under this: about a millisecond.
pub const ISLAND_WORK_BUDGET: usize = 16_384;
/// A strain crushes if it is over this, and over this for each loaded constraint of its island. Then its
/// substeps times those constraints alone may reach the next budget.
pub const CRUSHING_STRAIN: f32 = 1.5;
pub const CRUSHING_STRAIN_PER_LOADED: f32 = 1.0 / 40.0;
pub const CRUSHED_WORK_BUDGET: usize = 65_536;
/// A strain that grows is met where it will be in two steps, at up to this factor a step.
pub const MAX_STRAIN_GROWTH: f32 = 2.0;
/// A strain is steady once it has changed by less than this share in each of so many steps.
pub const STEADY_CHANGE: f32 = 0.05;
pub const STEADY_STEPS: u8 = 4;
/// Substeps are halved again only once this many times the strain would allow it, or the jolt of
/// each change would bring on the next.
pub const STRAIN_HYSTERESIS: f32 = 1.5;
/// A strain is remembered for longer than a stack takes to sway.
pub const STRAIN_HALF_LIFE: f32 = 0.35;

/// A lock or a limit of the direct solver weighs this many times its assembly's mass, and so
/// leaves a share of one in that of a violation. Much more would jam loops whose axes are slightly off.
pub const HARD_WEIGHT: f64 = 2e4;
/// A contact loses against a joint, and a motor or friction against both.
pub const CONTACT_WEIGHT: f64 = 2e3;
pub const BOUNDED_WEIGHT: f64 = 50.0;
/// The impulse that such a row carries over could at most speed it by this. That still bears 24 g.
pub const MAX_BASE_IMPULSE_SPEED: f64 = 0.02;
/// A motor, and an assembly's length, raise the weights by at most these, to stay within `f64`.
pub const MAX_MOTOR_WEIGHT: f64 = 1e4;
pub const MAX_LEVER_PER_RADIUS: f32 = 100.0;
/// A row that is out by less than this speed, or a bound that is out by less than this share, is let be.
pub const SPEED_TOLERANCE: f64 = 5e-3;
pub const BOUND_TOLERANCE: f64 = 0.1;
/// Rows can go round in circles between holding and letting go. Nearly all settle in one or two solves.
pub const MAX_RELEASES: u8 = 3;
pub const MAX_BOUND_MOVES: u8 = 1;
pub const MAX_SOLVES: usize = 16;
/// Where they do not, friction is a drag that has its full force at this slip, and at any faster one.
pub const LEAST_DRAG_SPEED: f64 = 0.01;
/// Errors under these shares of a body's size, or under the first angle, are left alone. Those of a
/// loop would otherwise be chased for ever.
pub const JOINT_SLOP: f32 = 2e-5;
pub const CONTACT_SLOP: f32 = 1e-3;
/// The joints of a loop may disagree by this share or angle, as typed numbers do, before they bind.
pub const LOOP_CLEARANCE: f32 = 3e-3;
/// The iterative solver expects the direct one to repeat what it last did. A change in that by more than
/// this speed was a blow, which does not come again.
pub const MAX_PREDICTED_SPEED: f32 = 0.2;
/// A joint that ends a step open by more than these is closed by up to so many more solves.
pub const MAX_JOINT_GAP: f32 = 0.002;
pub const MAX_JOINT_BEND: f32 = 0.01;
pub const MAX_PROJECTIONS: usize = 8;
/// A row is a straight line, which fits a turn of this much.
pub const MAX_CORRECTION_TURN: f32 = 0.25;
/// A lever may move a body this many times as far as the errors that it closes add up to.
pub const MAX_CORRECTION_PER_ERROR: f64 = 4.0;
/// A curvature is known a substep late. Its trend makes up this share of that; all of it would ring.
pub const CURVATURE_LEAD: f32 = 0.5;
/// Geometric stiffness leaves a margin of four to instability, so a solve is repeated at half of that.
pub const MAX_TENSION_JUMP: f32 = 2.0;
/// The share of a change of spin that added inertia misses in a substep, and the share of its speed that
/// added mass keeps. Either stills a taut link's hum.
pub const ADDED_INERTIA_LAG: f32 = 0.25;
pub const ADDED_MASS_RETENTION: f32 = 0.9;
/// A body is slender if its moments of inertia differ by this factor. Under that, what its turning
/// does to them within a step is too little to matter to a contact.
pub const SLENDER_INERTIA_RATIO: f32 = 8.0;

/// In the solver a locked axis keeps this share of its inverse mass, so that a joint along it stays solvable.
pub const LOCKED_INVERSE_MASS: f32 = 1e-4;
/// A contact with less than this share of its body's inverse mass pushes against locks alone, and is passed over.
pub const LEAST_INVERSE_MASS: f32 = 1e-3;

/// Overlapping bodies part no faster than this.
pub const MAX_PUSH_OUT_SPEED: f32 = 3.0;
/// A joint that was torn open closes no faster than this, in metres or radians a second.
pub const MAX_JOINT_CORRECTION_SPEED: f32 = 20.0;
/// A bent joint's error is taken to follow its angle at least at this rate, which is true up to 120 degrees.
pub const LEAST_BEND_SLOPE: f32 = 0.5;
/// Friction acts at the centre of a manifold's points. One that is this far from touching hardly counts,
/// or on a small body this share of its arm.
pub const FRICTION_CENTER_GAP: f32 = 0.005;
pub const FRICTION_CENTER_GAP_PER_ARM: f32 = 0.02;

/// A manifold whose points change a body's speed by more than this is solved again and again,
/// until they change it by less than the next. A cube's four corners take about six rounds.
pub const HARD_LANDING_SPEED: f32 = 0.3;
pub const SETTLED_LANDING_SPEED: f32 = 0.002;
pub const MAX_LANDING_ROUNDS: usize = 10;

/// An impact does not bounce if what presses the bodies together would give them its speed in this time.
/// On a floor that is half a metre a second, and a hop of about a centimetre.
pub const LEAST_BOUNCE_TIME: f32 = 0.05;
/// Nor does one that closes less than this share of the margin in a step, which is the solver's noise.
pub const LEAST_BOUNCE_PER_MARGIN: f32 = 0.005;

/// A tumble is integrated in pieces of this angle, which keeps its energy within about half a percent.
/// Beyond so many pieces a substep, hundreds of radians a second, the body wobbles slower than it should.
pub const GYROSCOPIC_PIECE_ANGLE: f32 = 0.15;
pub const MAX_GYROSCOPIC_PIECES: usize = 16;
/// A tumble is left out while its accelerations are under this share of those from the body's
/// constraints, as they are in a wall at rest. A free body always tumbles.
pub const MIN_GYROSCOPIC_SHARE: f32 = 1e-4;

/// A pair is swept if one step could sink it deeper than the margin, or than this share of the
/// radius of the largest ball in the thinner shape.
pub const MAX_DEPTH_PER_INNER_RADIUS: f32 = 0.25;
/// A contact is found anew in each substep if turning takes it off its tangent by this share of that depth.
pub const MAX_CURVE_PER_DEPTH: f32 = 0.5;
/// A sweep stops within this share of that depth.
pub const SWEEP_TOLERANCE_PER_DEPTH: f32 = 0.02;
/// A slender body is swept in pieces that twist it by this, which follows its ends to half a percent.
pub const SWEPT_TWIST: f32 = 0.3;
pub const MAX_SWEPT_PIECES: u32 = 64;
/// Touching bodies land as one column if their speeds and their line agree within this share.
pub const COLUMN_SPREAD: f32 = 0.05;
/// After this many impacts in a step, a body slides along what it hits. A corner of three walls takes
/// three slides, and after one more it stops.
pub const MAX_IMPACTS_PER_BODY: u32 = 16;
pub const MAX_SLIDES_PER_BODY: u32 = 4;
/// The ball that guards a part's middle is this share of the largest in it, so that it clears a deep contact.
pub const CORE_PER_INNER_RADIUS: f32 = 0.5;
/// A body is thin if it reaches so many times its inner radius. It can then tip over its contact's four
/// points, and land on none of them.
pub const THIN_ASPECT_RATIO: f32 = 6.0;

/// A part that is sunk in so many others is in a heap. No more than twelve equal balls can even touch one.
pub const HEAP_NEIGHBOURS: usize = 16;
/// Sunk means by this share of its inner radius, which no load does to it.
pub const HEAP_DEPTH_PER_INNER_RADIUS: f32 = 0.5;
/// Only parts that are at most this many times smaller count.
pub const HEAP_SIZE_RATIO: f32 = 4.0;
/// A heap of any size takes about this long to swell until its bodies have room.
pub const HEAP_PARTING_TIME: f32 = 2.0;

/// A body at rest may tremble this far, which is too little to see when sleep stops it.
pub const SLEEP_RADIUS: f32 = 0.01;
/// A small body must stay within this share of its reach instead.
pub const SLEEP_RADIUS_PER_BOUNDING_RADIUS: f32 = 0.2;
/// A tremor faster than this, in radii a second, is a vibration and stays awake.
pub const MAX_TREMOR_RATE: f32 = 15.0;
/// No body sleeps sooner. The first part of that time is left for its landing to die down.
pub const TIME_TO_SLEEP: f32 = 0.5;
pub const SETTLING_TIME: f32 = 0.25;
/// A body's range grows when it is passed by this factor, and has ended once it has stood for so many
/// times as long as it grew. A body that a steady force turns back passes it again within 3.5 times.
pub const RANGE_GROWTH: f32 = 1.1;
pub const WATCH_PER_GROWTH: f32 = 3.6;
/// A drift is the solver's error if it is under what the body's weight would add in this many seconds:
/// 0.1 mm/s on Earth. Without weight it is rounding if it is under the next speed.
pub const CREEP_PER_ACCELERATION: f32 = 1e-5;
pub const LEAST_CREEP: f32 = 1e-5;
/// Friction has no memory of place, so what it holds on the ground creeps this many times as fast.
pub const GROUNDED_CREEP_FACTOR: f32 = 40.0;

/// Small islands are solved together, in groups of about this many bodies and constraints, which
/// stay in one core's cache through all their substeps.
pub const GROUP_SIZE: usize = 768;
/// A joint of the direct solver counts as this many more items of work.
pub const DIRECT_COST: usize = 4;
/// A stage gets a thread for this many items. Waking one takes tens of microseconds.
pub const ITEMS_PER_THREAD: usize = 500;
