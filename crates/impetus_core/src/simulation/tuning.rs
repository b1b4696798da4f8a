//! Every tuned number of the simulation, with its reason. Units are metres, seconds and radians.

/// Shapes this close get contact points, so that the solver stops them before they overlap.
/// A wider margin would deflect near misses.
pub const CONTACT_MARGIN: f32 = 0.02;
/// A small shape's margin is this share of its reach instead.
pub const CONTACT_MARGIN_PER_REACH: f32 = 0.2;

/// Bounds are this share of a part's reach too large, so that they and their pairs last for many steps.
pub const BOUNDS_PADDING_PER_REACH: f32 = 0.05;
pub const MAX_BOUNDS_PADDING: f32 = 0.1;
/// Bounds also cover this many further steps of motion, up to the part's reach.
pub const BOUNDS_LOOKAHEAD_STEPS: f32 = 3.0;

/// A manifold is reused until its shapes have moved this share of the margin against each other:
/// no point that it left out can have come to touch by then.
pub const REUSE_PER_MARGIN: f32 = 0.5;
/// A stale point under a shape that rolls holds it back like a chock, so those get far less.
pub const ROLLING_REUSE_PER_MARGIN: f32 = 0.01;

/// A part keeps pairs with the triangles within this share of its reach, so that they last some steps.
pub const TRIANGLE_PADDING_PER_REACH: f32 = 0.25;

/// Two pieces of a floor are flush if neither stands out by this share of the margin, a millimetre,
/// or by this slope over its own size.
pub const FLUSH_PER_MARGIN: f32 = 0.05;
pub const FLUSH_SLOPE: f32 = 0.002;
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
pub const JOINT_CYCLES_PER_SUBSTEP: f32 = 0.25;
pub const JOINT_DAMPING_RATIO: f32 = 2.0;

/// An island doubles its substeps while a contact is pressed in by more than this share of the
/// thinner body's inner radius, or a joint is opened by more than this share of the smaller body's
/// reach, or bent by more than this angle.
pub const MAX_SAG_PER_INNER_RADIUS: f32 = 0.007;
pub const MAX_JOINT_GAP_PER_REACH: f32 = 0.005;
pub const MAX_JOINT_BEND: f32 = 0.002;
/// A weld or a slider may bend far less, since all that it carries swings out by that angle.
pub const MAX_WELD_BEND: f32 = 1e-4;
/// A body this many times as heavy as the one that bears it counts with its whole weight from the start.
pub const CRUSHING_MASS_RATIO: f32 = 8.0;
/// One this many times as heavy as the link that holds it is a load, which would ring on its links.
pub const LOAD_MASS_RATIO: f32 = 16.0;
/// The jerk that stops a load may open the joints by about this share of the link's reach.
pub const MAX_JERK_PER_REACH: f32 = 0.01;
/// A limb that hits something closes in by at most this share of its reach in a substep, since its
/// joints open by about as much.
pub const MAX_BLOW_PER_REACH: f32 = 0.06;
/// The rest of the body is still coming when the limb has stopped.
pub const BLOW_HALF_LIFE: f32 = 0.1;
/// So a strain that follows a blow counts at once, with this share of the substeps that it asks for.
pub const STRAIN_AFTER_BLOW: f32 = 0.5;
/// Thirty-two times the substeps hold a swinging mass a thousand times their own.
pub const MAX_LASTING_DOUBLINGS: u32 = 5;
/// Twice that, for a moment, catches such a mass when it falls.
pub const MAX_SUBSTEP_DOUBLINGS: u32 = 6;
/// It doubles them only while they, times its bodies and constraints, stay under this: about a millisecond.
pub const ISLAND_WORK_BUDGET: usize = 16_384;
/// A demand is extrapolated by at most this factor a step, for two steps.
pub const MAX_DEMAND_GROWTH: f32 = 1.4;
/// Longer than most swings take.
pub const JOINT_DEMAND_HALF_LIFE: f32 = 2.0;
/// A contact's peaks come from landings, which do not come round again.
pub const CONTACT_DEMAND_HALF_LIFE: f32 = 0.5;

/// In the solver a locked axis keeps this share of its give, so that a joint along it stays solvable.
pub const LOCKED_GIVE: f32 = 1e-4;
/// A contact with less than this share of its body's give pushes against locks alone, and is passed over.
pub const LEAST_GIVE: f32 = 1e-3;

/// Overlapping bodies part no faster than this.
pub const MAX_PUSH_OUT_SPEED: f32 = 3.0;
/// A joint that was torn open closes no faster than this, in metres or radians a second.
pub const MAX_JOINT_CORRECTION_SPEED: f32 = 20.0;
/// A bent joint's error is taken to follow its angle at least at this rate, which is true up to 120 degrees.
pub const LEAST_BEND_SLOPE: f32 = 0.5;
/// A joint's rows are straight lines, which fit only a small turn. An island takes enough substeps
/// to keep each jointed body's turn under the first angle; where it cannot, the spin is cut to the second.
pub const JOINTED_TURN_PER_SUBSTEP: f32 = 0.25;
pub const MAX_JOINTED_TURN_PER_SUBSTEP: f32 = 0.75;
/// A ball joint that leans on its cone rubs along the rim, as any surface would. Without that, a
/// lying ragdoll's head would swing for ever. Inside the cone there is no friction.
pub const CONE_FRICTION: f32 = 0.2;
/// Friction acts at the centre of a manifold's points; one that is this far from touching hardly counts.
pub const FRICTION_CENTER_GAP: f32 = 0.005;

/// A manifold whose points change a body's speed by more than this is solved again and again,
/// until they change it by less than the next. A cube's four corners take about six rounds.
pub const HARD_LANDING_SPEED: f32 = 0.3;
pub const SETTLED_LANDING_SPEED: f32 = 0.002;
pub const MAX_LANDING_ROUNDS: usize = 10;

/// Slower impacts do not bounce, or nothing would come to rest: gravity adds a third of this in a step.
pub const MIN_BOUNCE_SPEED: f32 = 0.5;

/// A tumble is integrated in pieces of this angle, which keeps its energy within about half a percent.
/// Beyond so many pieces a substep, hundreds of radians a second, the body wobbles slower than it should.
pub const TUMBLE_PIECE: f32 = 0.15;
pub const MAX_TUMBLE_PIECES: usize = 16;
/// A tumble is left out while its accelerations are under this share of those from the body's
/// constraints, as they are in a wall at rest. A free body always tumbles.
pub const LEAST_TUMBLE: f32 = 1e-4;

/// A pair is swept if one step could sink it deeper than the margin, or than this share of the
/// radius of the largest ball in the thinner shape.
pub const MAX_DEPTH_PER_INNER_RADIUS: f32 = 0.25;
/// A sweep stops within this share of that depth.
pub const SWEEP_TOLERANCE_PER_DEPTH: f32 = 0.02;
/// After this many impacts in a step, a body waits out the step where it is.
pub const MAX_IMPACTS_PER_BODY: u32 = 16;

/// An island sleeps once every point of it has stayed this near one place for [`TIME_TO_SLEEP`].
/// Going by place rather than speed keeps a slow drift awake, and lets a tremor sleep.
pub const SLEEP_RADIUS: f32 = 0.015;
/// A small body must stay within this share of its reach instead.
pub const SLEEP_RADIUS_PER_REACH: f32 = 0.25;
pub const TIME_TO_SLEEP: f32 = 0.5;
/// A tremor faster than this, in radii a second, is a vibration and stays awake.
pub const MAX_TREMOR_RATE: f32 = 10.0;

/// Small islands are solved together, in groups of about this many bodies and constraints, which
/// stay in one core's cache through all their substeps.
pub const GROUP_SIZE: usize = 768;
/// A stage gets a thread for this many items. Waking one takes tens of microseconds.
pub const ITEMS_PER_THREAD: usize = 500;
