//! Every tuned number of the simulation, with its reason. Units are metres, seconds and radians.
//!
//! A name that ends in `_PER_RADIUS` is a fraction of a shape's bounding radius. The *inner radius* is that of
//! the largest ball inside the shape. The *margin* is a pair's speculative distance.

// Collision detection

/// The speculative distance. Shapes this close get contact points, so that the solver stops them before
/// they overlap. A wider margin would deflect near misses.
pub const CONTACT_MARGIN: f32 = 0.02;
/// A small shape's margin is this fraction of its radius instead.
pub const CONTACT_MARGIN_PER_RADIUS: f32 = 0.2;

/// A fat AABB is padded by this, up to the next distance, so that it and its pairs last for many steps.
pub const BOUNDS_PADDING_PER_RADIUS: f32 = 0.05;
pub const MAX_BOUNDS_PADDING: f32 = 0.1;
/// It also covers this many more steps of motion, up to the part's radius.
pub const BOUNDS_LOOKAHEAD_STEPS: f32 = 3.0;

/// A part that moves so many radii in a step is a projectile, and is paired only with what it can meet.
pub const PROJECTILE_PER_RADIUS: f32 = 4.0;

/// A manifold is reused until its shapes have moved this fraction of the margin relative to each other. For
/// a hull it is this fraction of the height of the lowest vertex that was left out. No other point can have
/// come to touch by then.
pub const REUSE_PER_MARGIN: f32 = 0.5;
/// A stale point under a rolling shape holds it back like a wedge, so those get far less.
pub const ROLLING_REUSE_PER_MARGIN: f32 = 0.01;
/// A hull's persistent point is dropped once it has slid this far. Where faces are a few degrees apart, its
/// gap is then wrong by a tenth of a millimetre.
pub const PERSISTENT_DRIFT_PER_MARGIN: f32 = 0.1;

/// A part has pairs with all triangles within this distance, so that they last for some steps. For
/// a flat or a long part it is at most the inner radius, or most of those would be far from its surface.
pub const TRIANGLE_PADDING_PER_RADIUS: f32 = 0.25;

/// Two pieces of a floor are flush if neither stands out by more than this, which is a millimetre, or by
/// the next slope over its own size.
pub const FLUSH_PER_MARGIN: f32 = 0.05;
pub const FLUSH_SLOPE: f32 = 0.002;
/// Pieces are coplanar, and share one manifold, if they are level within this.
pub const LEVEL_PER_MARGIN: f32 = 0.005;
/// Two contacts push the same way if their normals are within this angle. A box's normal changes in large
/// jumps. A ball's turns smoothly toward each internal edge, and the smallest turn is a bump.
pub const FLUSH_ANGLE: f32 = 0.035;
pub const ROLLING_FLUSH_ANGLE: f32 = 3e-4;

/// A normal within a degree of a face's is taken to be that face's.
pub const FACE_ANGLE: f32 = 0.0175;

// Far and fast

/// Bodies that have more than this speed in common are treated relative to it. Cars and most falls are slower.
pub const CRUISE_SPEED: f32 = 32.0;
/// Above this, even a lone body is. An `f32` would round its velocity by 0.03 mm/s in every substep.
pub const LONE_CRUISE_SPEED: f32 = 512.0;
/// A zone reaches this far along each axis, where an `f32` resolves a millimetre.
pub const ZONE_RADIUS: f32 = 8192.0;
/// A part needs no nearer zone within so many of its radii, where rounding adds under a percent to its box.
pub const ZONE_RADIUS_PER_RADIUS: f32 = 32_768.0;
/// A moving zone takes the parts that are within this of its velocity, and closes below the next speed. So
/// nothing that is at rest fits it.
pub const ZONE_SPEED_RANGE: f32 = 16.0;
pub const MIN_ZONE_SPEED: f32 = 24.0;
/// Fewer parts than this have few pairs at any speed, and get no zone. One more is needed for every so many
/// zones. Then there are at most 4 √n zones for n parts, and all pairs of zones can be tested.
pub const MIN_CROWD: usize = 8;
pub const ZONES_PER_CROWD_PART: usize = 8;
/// Fast parts are a crowd if they are within about this distance, and their velocities within the next.
pub const CROWD_WIDTH: f32 = 256.0;
pub const CROWD_SPEED_RANGE: f32 = 4.0;
/// Parts that scatter get a zone if that makes their swept boxes so many times shorter.
pub const SWARM_SPEED_RATIO: f32 = 3.0;
/// Strays are searched for crowds after so many steps, which makes that about a percent of their cost.
pub const STEPS_PER_CENSUS: usize = 64;
/// The box of a part that coasts along with its zone is checked once in so many steps. Only rounding can
/// move it, by far less than its margin.
pub const STEPS_PER_COASTING_REFIT: u32 = 16;

// Soft constraints

/// A contact's spring frequency: 30 Hz at 240 substeps a second. A stiffer one jitters with one iteration.
/// This, the next two and the joints' two follow Erin Catto's soft step.
pub const CONTACT_CYCLES_PER_SUBSTEP: f32 = 0.125;
/// Against a static or kinematic body, twice the frequency is still stable, and keeps bodies out of walls.
pub const FIXED_CONTACT_CYCLES_PER_SUBSTEP: f32 = 0.25;
pub const CONTACT_DAMPING_RATIO: f32 = 10.0;
/// A turning contact sinks in a little in every substep, and so must push out faster.
pub const TURNING_DAMPING_RATIO: f32 = 1.0;
pub const JOINT_CYCLES_PER_SUBSTEP: f32 = 0.25;
pub const JOINT_DAMPING_RATIO: f32 = 2.0;

// Heavy loads: load paths and adaptive substeps

/// The tolerated sag of a soft constraint, as a fraction of its body's size. A stack that is much softer
/// buckles. Sag divided by this is called strain.
pub const MAX_SAG: f32 = 0.007;
/// A column of soft contacts buckles under its own weight once its strain, times the square of its height in
/// widths, is about 600 (Greenhill 1881, "Determination of the greatest height consistent with stability"). Up to
/// this height, a strain of one stays under half of that.
pub const MAX_STOCKY_HEIGHT: f32 = 17.0;
/// At this strain a soft contact sinks in by more than the allowed penetration.
pub const DEEP_STRAIN: f32 = MAX_DEPTH_PER_INNER_RADIUS / MAX_SAG;
/// A contact with this strain begins a load path.
pub const PATH_STRAIN: f32 = 3.0;
/// At this ratio of masses a soft contact stops the heavy body with a bounce. So its load is predicted.
pub const HIGH_MASS_RATIO: f32 = 8.0;
/// Two articulations that touch become one assembly only if one is this many times as heavy as the touching
/// bodies.
pub const HEAP_MASS_RATIO: f32 = 128.0;
/// More contacts than this are a pile rather than a path, and their active set would not converge.
pub const MAX_PATH_CONTACTS: usize = 64;
/// In an island with more loaded contacts than this, a path follows only the load that began it.
pub const MAX_LOADED_FOR_PATHS: usize = 512;
/// A factorisation may take this many products of blocks, which is a tenth of a millisecond, and the next
/// number more for each body. That is enough for a strip four bodies wide of any length.
pub const FILL_ALLOWANCE: usize = 2000;
pub const FILL_PER_BODY: usize = 16;

/// An island doubles its substeps while a jointed body's axes rotate by more than this in one.
pub const MAX_JOINTED_TURN: f32 = 0.3;
/// Sixty-four times the substeps carry four thousand times the load.
pub const MAX_SUBSTEP_DOUBLINGS: u32 = 6;
/// An island's substeps, times its bodies and constraints, stay under this: about a millisecond.
pub const ISLAND_WORK_BUDGET: usize = 16_384;
/// A strain counts as crushing if it is over this, and over the next number times the island's count of
/// loaded constraints. Then only those constraints count, against the larger budget below.
pub const CRUSHING_STRAIN: f32 = 1.5;
pub const CRUSHING_STRAIN_PER_LOADED: f32 = 1.0 / 40.0;
pub const CRUSHED_WORK_BUDGET: usize = 65_536;
/// A growing strain is extrapolated two steps ahead, at up to this factor a step.
pub const MAX_STRAIN_GROWTH: f32 = 2.0;
/// A strain is steady once it has changed by less than this fraction in each of so many steps.
pub const STEADY_CHANGE: f32 = 0.05;
pub const STEADY_STEPS: u8 = 4;
/// Substeps are halved again only when this many times the strain would allow it. Otherwise the jolt of
/// each change would cause the next.
pub const STRAIN_HYSTERESIS: f32 = 1.5;
/// A strain is remembered for longer than a stack takes to sway.
pub const STRAIN_HALF_LIFE: f32 = 0.35;

// The direct solver

/// The direct solver's weight for a lock or a limit, in multiples of the assembly's mass. One part in this
/// of a velocity error is left. Much more would jam loops whose axes are slightly misaligned.
pub const HARD_WEIGHT: f64 = 2e4;
/// A contact loses against a joint. A motor or friction, which has the next weight, loses against both.
pub const CONTACT_WEIGHT: f64 = 2e3;
pub const BOUNDED_WEIGHT: f64 = 50.0;
/// A motor's or friction's base impulse is at most its weight times this speed. That still holds 24 g.
pub const MAX_BASE_IMPULSE_SPEED: f64 = 0.02;
/// A strong motor and a long assembly raise the weights by at most these factors, to stay within `f64`.
pub const MAX_MOTOR_WEIGHT: f64 = 1e4;
pub const MAX_LEVER_PER_RADIUS: f32 = 100.0;
/// The active set ignores a violation under this speed, and a bound that is off by under the next fraction.
pub const SPEED_TOLERANCE: f64 = 5e-3;
pub const BOUND_TOLERANCE: f64 = 0.1;
/// Limits on how often the active set may switch a row, move a bound, and solve. It can cycle, though it
/// nearly always converges in one or two solves.
pub const MAX_RELEASES: u8 = 3;
pub const MAX_BOUND_MOVES: u8 = 1;
pub const MAX_SOLVES: usize = 16;
/// If it does not, friction becomes a drag that has its full force at this slip speed and above.
pub const MIN_DRAG_SPEED: f64 = 0.01;
/// Position errors under these fractions of a body's size, or under the first as an angle, are not
/// corrected. Those of a loop would otherwise be chased for ever.
pub const JOINT_SLOP: f32 = 2e-5;
pub const CONTACT_SLOP: f32 = 1e-3;
/// The joints of a loop may disagree by this fraction or angle, as typed numbers do, before that counts as
/// load.
pub const LOOP_CLEARANCE: f32 = 3e-3;
/// The clearance of a lock in a moving loop, as a fraction of its larger body's size or as an angle.
pub const MAX_PLAY: f32 = 0.01;
/// A lock takes up its clearance no faster than this many times for each radian that its joint moves. A
/// structure that only bends under a load hardly moves, and so takes up none.
pub const PLAY_UPTAKE_PER_RADIAN: f32 = 10.0;
/// The rate, per second, at which a lock forgets the speed that it was allowed. A load would else add to
/// it without end.
pub const PLAY_FADE_RATE: f32 = 1.0;
/// The iterative solver expects the direct one to repeat its last result. A change of more than this speed
/// was an impact, which is not expected again.
pub const MAX_PREDICTED_SPEED: f32 = 0.2;
/// A joint that ends a step open by more than this distance or angle is projected shut, by up to so many
/// solves.
pub const MAX_JOINT_GAP: f32 = 0.002;
pub const MAX_JOINT_BEND: f32 = 0.01;
pub const MAX_PROJECTIONS: usize = 8;
/// A linearised row is good for a rotation of about this much.
pub const MAX_CORRECTION_TURN: f32 = 0.25;
/// A position correction may move a body this many times as far as the sum of the errors that it corrects.
pub const MAX_CORRECTION_PER_ERROR: f64 = 4.0;
/// Curvature is known a substep late. This much of its trend is extrapolated; all of it would oscillate.
pub const CURVATURE_LEAD: f32 = 0.5;
/// The added inertia is stable up to four times the tension that it was made for. At twice, the solve is
/// repeated.
pub const MAX_TENSION_JUMP: f32 = 2.0;
/// The fraction of a change of spin that added inertia lags by in a substep, and the fraction of its speed
/// that added mass keeps. Both damp the vibration of a taut link.
pub const ADDED_INERTIA_LAG: f32 = 0.25;
pub const ADDED_MASS_RETENTION: f32 = 0.9;

// The iterative solver, restitution and integration

/// A body is slender if its moments of inertia differ by this factor. Below that, its inertia tensor
/// changes too little in a step to matter to a contact.
pub const SLENDER_INERTIA_RATIO: f32 = 8.0;

/// A locked axis keeps this fraction of its inverse mass, so that a joint along it stays solvable.
pub const LOCKED_INVERSE_MASS: f32 = 1e-4;
/// A contact that meets less than this fraction of its body's inverse mass pushes only against locked axes,
/// and is skipped.
pub const MIN_INVERSE_MASS: f32 = 1e-3;

/// A wheel's ground counts as no steeper than this cosine. Its load is the spring's force divided by that.
pub const LEAST_WHEEL_RISE: f32 = 0.1;
/// A tyre may hold with this much more than its friction. Rounding alone would make a skid's bounds flicker.
pub const FRICTION_ELLIPSE_TOLERANCE: f32 = 0.02;

/// Overlapping bodies separate no faster than this.
pub const MAX_PUSH_OUT_SPEED: f32 = 3.0;
/// A buried body's supports are warm-started with at most this many times its load. The sides of a smooth wedge of
/// 14 degrees bear that much.
pub const MAX_WEDGE_ADVANTAGE: f32 = 8.0;
/// That applies once it moves by this share of the contact margin in a step. With less, a clamped body would
/// keep itself slipping.
pub const SLIP_PER_MARGIN: f32 = 0.3;
/// What stops a body that others have pushed out, in m/s²: friction of a half under Earth's gravity.
/// Stronger gravity raises it.
pub const PUSH_OUT_DECELERATION: f32 = 5.0;
/// All the overlaps of an island are taken to be in series, up to this many. More than that are a pile.
pub const MAX_OVERLAPS_IN_SERIES: u32 = 32;
/// Those that are deeper than this share of the contact margin are counted.
pub const OVERLAP_PER_MARGIN: f32 = 0.1;
/// A joint that was torn open closes no faster than this, in metres or radians a second.
pub const MAX_JOINT_CORRECTION_SPEED: f32 = 20.0;
/// A lower bound on the slope of a locked rotation's error. It takes effect beyond 120 degrees.
pub const MIN_BEND_SLOPE: f32 = 0.5;
/// Friction acts at the centre of a manifold's points. A point with this gap hardly counts toward it. On a
/// small body the gap is the next fraction of the arm.
pub const FRICTION_CENTER_GAP: f32 = 0.005;
pub const FRICTION_CENTER_GAP_PER_ARM: f32 = 0.02;

/// If one pass over a manifold's points changes the speed by more than this, the passes repeat until the
/// change is under the next. A cube's four corners take about six.
pub const HARD_LANDING_SPEED: f32 = 0.3;
pub const SETTLED_LANDING_SPEED: f32 = 0.002;
pub const MAX_LANDING_ROUNDS: usize = 10;

/// An impact does not bounce if what presses the bodies together would give them its speed in this time.
/// On a floor that is half a metre a second, and a hop of about a centimetre.
pub const MIN_BOUNCE_TIME: f32 = 0.05;
/// Nor does one that closes less than this in a step, which is the solver's noise.
pub const MIN_BOUNCE_PER_MARGIN: f32 = 0.005;

/// Free rotation is integrated in pieces of this angle, which keeps its energy within about half a percent.
/// Beyond so many pieces, at hundreds of radians a second, a body wobbles slower than it should.
pub const GYROSCOPIC_PIECE_ANGLE: f32 = 0.15;
pub const MAX_GYROSCOPIC_PIECES: usize = 16;
/// The gyroscopic term is skipped while its accelerations are under this fraction of those from the body's
/// constraints, as in a wall at rest. A free body always has it.
pub const MIN_GYROSCOPIC_SHARE: f32 = 1e-4;

// Continuous collision detection

/// The allowed penetration is the margin, or this fraction of the thinner shape's inner radius. A pair that
/// one step could sink deeper is swept.
pub const MAX_DEPTH_PER_INNER_RADIUS: f32 = 0.25;
/// A contact is a turning one, and is found again in each substep, if rotation takes it off its tangent
/// plane by this fraction of that penetration.
pub const MAX_CURVE_PER_DEPTH: f32 = 0.5;
/// A sweep stops within this fraction of that penetration.
pub const SWEEP_TOLERANCE_PER_DEPTH: f32 = 0.02;
/// A slender body is swept in pieces that twist it by this, which follows its ends to half a percent.
pub const SWEPT_TWIST: f32 = 0.3;
pub const MAX_SWEPT_PIECES: u32 = 64;
/// Touching bodies land as one column if their speeds and their line agree within this share.
pub const COLUMN_SPREAD: f32 = 0.05;
/// After this many impacts in a step, a body slides along what it hits. A corner of three walls takes three
/// slides, and after one more the body stops.
pub const MAX_IMPACTS_PER_BODY: u32 = 16;
pub const MAX_SLIDES_PER_BODY: u32 = 4;
/// The size of the sphere that is swept at a part's centre. It is small enough to clear a deep contact.
pub const INNER_SPHERE_PER_INNER_RADIUS: f32 = 0.5;
/// A body is thin if its bounding radius is so many times its inner radius. It can then tip over its
/// manifold's four points, and land on none of them.
pub const THIN_ASPECT_RATIO: f32 = 6.0;

// Heaps

/// A part that penetrates so many others is in a heap. No more than twelve equal balls can even touch one.
pub const HEAP_NEIGHBOURS: usize = 16;
/// That counts from this depth, which no load causes.
pub const HEAP_DEPTH_PER_INNER_RADIUS: f32 = 0.5;
/// Only parts that are at most this many times smaller count.
pub const HEAP_SIZE_RATIO: f32 = 4.0;
/// A heap of any size takes about this long to swell until its bodies have room.
pub const HEAP_PARTING_TIME: f32 = 2.0;
/// Interlocked bodies also slide apart at this many radii a second. Faster ones run into others.
pub const HEAP_SIDESTEP_RATE: f32 = 0.5;

// Mass

/// An impact that would multiply its bodies' kinetic energy by more than this has diverged, and is dropped.
pub const MAX_IMPACT_ENERGY_GAIN: f64 = 1.5;

/// A locked principal axis gets this many times the body's largest moment, since the direct solver needs a
/// finite one. The spin that it gains in a step is then lost in rounding.
pub const LOCKED_INERTIA_RATIO: f32 = 1e6;
/// A push at a body's corner may turn it this many times more easily than it moves it. Gauss-Seidel needs
/// about as many sweeps to hold such a corner up. A solid box has 3.
pub const MAX_LEVERAGE: f32 = 30.0;
/// Gears that multiply a torque by up to this need no more than the usual weights.
pub const PLAIN_REDUCTION: f64 = 10.0;

// Sleep

/// A body at rest may tremble this far, which is too little to see when sleep stops it.
pub const SLEEP_RADIUS: f32 = 0.01;
/// A small body must stay within this fraction of its bounding radius instead.
pub const SLEEP_RADIUS_PER_BOUNDING_RADIUS: f32 = 0.2;
/// A tremor faster than this, in radii a second, is a vibration and stays awake.
pub const MAX_TREMOR_RATE: f32 = 15.0;
/// By default no body sleeps sooner. The first part of that time is left for its landing to die down.
pub const TIME_TO_SLEEP: f32 = 0.5;
pub const SETTLING_TIME: f32 = 0.25;
/// A body's range of motion has grown when the body exceeds it by this factor. Growth has ended once the
/// range has held for the next number times as long as it grew. A body that a steady force turns back
/// exceeds it again within 3.5 times.
pub const RANGE_GROWTH: f32 = 1.1;
pub const WATCH_PER_GROWTH: f32 = 3.6;
/// A drift counts as solver error if it is under the speed that gravity adds in this many seconds: 0.1 mm/s
/// on Earth. Without gravity it counts as rounding if it is under the next speed.
pub const CREEP_PER_ACCELERATION: f32 = 1e-5;
pub const MIN_CREEP: f32 = 1e-5;
/// Friction corrects no position, so a body that it holds on the ground creeps this many times as fast.
pub const GROUNDED_CREEP_FACTOR: f32 = 40.0;

// Threads

/// Small islands are solved together, in groups of about this many bodies and constraints, which
/// stay in one core's cache through all their substeps.
pub const GROUP_SIZE: usize = 768;
/// A joint of the direct solver, and a wheel, count as this many more items of work.
pub const DIRECT_COST: usize = 4;
pub const WHEEL_COST: usize = 28;
/// The same for a sweep, or a search of a mesh.
pub const SWEEP_COST: usize = 8;
/// The same for a few spatial queries.
pub const QUERIES_COST: usize = 32;
/// A stage gets a thread for this many items. Waking one takes tens of microseconds.
pub const ITEMS_PER_THREAD: usize = 500;
