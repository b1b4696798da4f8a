//! The `rollback` example's game under `bevy_ggrs`.

#[path = "../../examples/rollback/game.rs"]
mod game;

use std::collections::{BTreeMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ggrs::ggrs::{self, DesyncDetection, NonBlockingSocket};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LoadWorld, LocalInputs, LocalPlayers, RollbackFrameCount};
use bevy_impetus::prelude::*;
use game::{Buttons, Config, PLAYERS, Shot};

use crate::support::Dice;

const FRAMES: i32 = 300;

/// What a test learns of a session.
#[derive(Resource, Default)]
struct Log {
    /// After each frame, as it was last simulated.
    hashes: BTreeMap<i32, u64>,
    steps: usize,
    rollbacks: usize,
    /// Those that a rollback brought back.
    respawned_shots: usize,
    mismatches: usize,
}

/// The players' buttons change every few frames, so a peer often guesses them wrong.
fn press(frame: Res<RollbackFrameCount>, players: Res<LocalPlayers>, mut commands: Commands) {
    let buttons = players.0.iter().map(|&handle| {
        let mut dice = Dice(1000 * (frame.0 / 7) as u64 + handle as u64);
        let [_, x, z, fire] = [(); 4].map(|()| dice.below(3) as i8 - 1);
        let (roll, fire) = ([x, z], fire != 0);
        (handle, Buttons { roll, fire })
    });
    commands.insert_resource(LocalInputs::<Config>(buttons.collect()));
}

fn peer(session: Session<Config>) -> App {
    peer_with(session, |_| ())
}

fn peer_with(session: Session<Config>, more: fn(&mut App)) -> App {
    let note_step =
        |frame: Res<RollbackFrameCount>, physics: Res<PhysicsWorld>, mut log: ResMut<Log>| {
            log.hashes.insert(frame.0, physics.hash());
            log.steps += 1;
        };
    let note_rollback = |bare: Query<(), (With<Shot>, Without<Collider>)>, mut log: ResMut<Log>| {
        log.respawned_shots += bare.count();
        log.rollbacks += 1;
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, game::plugin, more))
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / 60,
        ))
        .insert_resource(session)
        .init_resource::<Log>()
        .add_systems(ReadInputs, press)
        .add_systems(GgrsSchedule, note_step.after(PhysicsSystems::Writeback))
        .add_systems(LoadWorld, note_rollback.in_set(LoadWorldSystems::Mapping))
        .add_observer(|_: On<SyncTestMismatch>, mut log: ResMut<Log>| log.mismatches += 1);
    app.finish();
    app
}

fn sync_test(rollback: usize) -> App {
    let builder = SessionBuilder::new().with_num_players(PLAYERS).unwrap();
    let builder = builder.with_max_prediction_window(rollback + 1);
    let session = builder
        .with_check_distance(rollback)
        .start_synctest_session();
    peer(Session::SyncTest(session.unwrap()))
}

fn log(app: &App) -> &Log {
    app.world().resource()
}

fn hashes(app: &App) -> Vec<u64> {
    (1..=FRAMES).map(|frame| log(app).hashes[&frame]).collect()
}

fn run(mut app: App) -> App {
    (0..=FRAMES).for_each(|_| app.update());
    app
}

#[test]
fn a_sync_test_with_eight_frames_of_rollback_never_desyncs() {
    let mut app = run(sync_test(8));
    assert_eq!(log(&app).mismatches, 0);
    assert!(log(&app).steps > 8 * FRAMES as usize && log(&app).respawned_shots > 10);
    assert_eq!(hashes(&app), hashes(&run(sync_test(0))));

    let world = app.world_mut();
    assert_eq!(world.resource::<PhysicsWorld>().validate(), Ok(()));
    let shots = world.query::<(&Shot, &RigidBody)>().iter(world).count();
    let counts = world.resource::<PhysicsDiagnostics>();
    assert_eq!((counts.bodies, counts.joints), (34 + shots, 6));
}

#[test]
fn a_sync_test_notices_state_that_is_not_rolled_back() {
    let stray = |mut gravity: ResMut<Gravity>, mut calls: Local<f32>| {
        *calls += 1.0;
        gravity.x = 0.01 * *calls;
    };
    let mut app = sync_test(8);
    app.add_systems(GgrsSchedule, stray.before(PhysicsSystems::Prepare));
    (0..30).for_each(|_| app.update());
    assert!(log(&app).mismatches > 0);
}

#[test]
fn a_body_that_is_despawned_until_its_frame_is_confirmed_leaves_physics_at_once() {
    let run_with = |rollback, despawn: fn(EntityCommands)| {
        let early = move |shots: Query<(Entity, &Position), With<Shot>>, mut commands: Commands| {
            let arrived = shots.iter().filter(|(_, position)| position.y > 1.0);
            arrived.for_each(|(shot, _)| despawn(commands.entity(shot)));
        };
        let mut app = sync_test(rollback);
        app.add_systems(
            GgrsSchedule,
            early.after(PhysicsSystems::Writeback).ambiguous_with_all(),
        );
        run(app)
    };
    let deferred = run_with(8, |mut shot| shot.despawn_rollback());
    let plain = run_with(0, |mut shot| shot.despawn());
    assert_eq!(log(&deferred).mismatches, 0);
    assert_eq!(hashes(&deferred), hashes(&plain));
    assert_ne!(hashes(&plain), hashes(&run(sync_test(0))));
}

/// A socket on this machine that holds each message back for some frames.
struct SlowSocket {
    socket: UdpSocket,
    polls: u32,
    held: VecDeque<(u32, SocketAddr, Vec<u8>)>,
}

impl SlowSocket {
    /// A session polls twice a frame.
    const DELAY: u32 = 8;

    fn bind() -> Self {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_nonblocking(true).unwrap();
        Self {
            socket,
            polls: 0,
            held: default(),
        }
    }
}

impl NonBlockingSocket<SocketAddr> for SlowSocket {
    fn send_to(&mut self, message: &ggrs::Message, address: &SocketAddr) {
        let bytes = rmp_serde::to_vec(message).unwrap();
        self.held
            .push_back((self.polls + Self::DELAY, *address, bytes));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, ggrs::Message)> {
        self.polls += 1;
        while let Some((_, address, bytes)) = self.held.pop_front_if(|it| it.0 <= self.polls) {
            self.socket.send_to(&bytes, address).unwrap();
        }
        let mut buffer = [0; 4096];
        let receive = || {
            let (length, address) = self.socket.recv_from(&mut buffer).ok()?;
            Some((address, rmp_serde::from_slice(&buffer[..length]).unwrap()))
        };
        std::iter::from_fn(receive).collect()
    }
}

#[test]
fn two_peers_over_loopback_never_desync() {
    let sockets = [(); PLAYERS].map(|()| SlowSocket::bind());
    let addresses = sockets.each_ref().map(|it| it.socket.local_addr().unwrap());
    let peers = sockets.into_iter().enumerate().map(|(own, socket)| {
        let builder = SessionBuilder::new()
            .with_desync_detection_mode(DesyncDetection::On { interval: 1 })
            // A busy machine must not be taken for a lost connection.
            .with_disconnect_timeout(Duration::from_secs(600))
            .add_player(PlayerType::Local, own)
            .and_then(|it| it.add_player(PlayerType::Remote(addresses[1 - own]), 1 - own));
        let mut app = peer(Session::P2P(
            builder.unwrap().start_p2p_session(socket).unwrap(),
        ));
        (0..100 * own).for_each(|_| _ = app.world_mut().spawn_empty());
        app
    });
    let mut peers = Vec::from_iter(peers);

    let confirmed_frame = |app: &mut App| {
        app.update();
        let Session::P2P(session) = &mut *app.world_mut().resource_mut::<Session<Config>>() else {
            unreachable!()
        };
        for event in session.events() {
            assert!(
                !matches!(event, GgrsEvent::DesyncDetected { .. }),
                "{event:?}"
            );
        }
        session.confirmed_frame()
    };
    let is_done = |_| peers.iter_mut().map(confirmed_frame).min() > Some(FRAMES + 10);
    assert!((0..100 * FRAMES).any(is_done), "the peers stalled");

    let expected = hashes(&run(sync_test(0)));
    for peer in &peers {
        assert!(log(peer).rollbacks > 20, "{}", log(peer).rollbacks);
        assert_eq!(hashes(peer), expected);
    }
}

#[cfg(feature = "inspector")]
#[test]
fn the_debugger_runs_beside_it() {
    let builder = SessionBuilder::<Config>::new()
        .with_num_players(PLAYERS)
        .unwrap();
    let mut app = peer_with(
        Session::SyncTest(builder.start_synctest_session().unwrap()),
        |app| {
            app.add_plugins((
                AssetPlugin::default(),
                TransformPlugin,
                bevy::input::InputPlugin,
            ))
            .init_asset::<bevy::gizmos::GizmoAsset>()
            .add_plugins(PhysicsInspectorPlugin);
        },
    );
    (0..10).for_each(|_| app.update());
    assert!(app.world().resource::<PhysicsWorld>().steps() > 5);
}
