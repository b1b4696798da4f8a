//! A game for two on `bevy_ggrs`. Only buttons cross the network; each peer simulates all of it.
//!
//! ```sh
//! cargo run --release --features ggrs --example rollback
//! cargo run --release --features ggrs --example rollback -- --player 0 --port 7000 --peer 127.0.0.1:7001
//! cargo run --release --features ggrs --example rollback -- --player 1 --port 7001 --peer 127.0.0.1:7000
//! ```

mod game;

use std::error::Error;
use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_ggrs::ggrs::{DesyncDetection, UdpNonBlockingSocket};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount};
use bevy_impetus::prelude::*;
use bevy_impetus::viewer::{ViewerPlugin, render_plugin};
use clap::Parser;
use game::{Buttons, Config, PLAYERS};

/// How many frames the session on one keyboard goes back in every frame.
const ROLLBACK: usize = 8;

/// Red rolls with WASD and fires with Space; blue with the arrows and Enter. With no peer, both are
/// on this keyboard, and each frame is rolled back and checked.
#[derive(Parser)]
struct Flags {
    /// The other player's address
    #[arg(long, value_name = "IP:PORT", requires_all = ["port", "player"])]
    peer: Option<SocketAddr>,
    /// The UDP port to listen on
    #[arg(long, requires = "peer")]
    port: Option<u16>,
    /// Which player is here: 0 is red, and 1 is blue
    #[arg(long, requires = "peer", value_parser = clap::value_parser!(u8).range(0..2))]
    player: Option<u8>,
}

fn main() -> AppExit {
    play(Flags::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn play(flags: Flags) -> Result<AppExit, Box<dyn Error>> {
    let session = start_session(flags)?;
    Ok(App::new()
        .add_plugins(DefaultPlugins.set(render_plugin()?))
        .add_plugins((game::plugin, ViewerPlugin))
        .insert_resource(session)
        .add_systems(ReadInputs, read_keys)
        .add_systems(Update, (report_network, show_status))
        .add_observer(|mismatch: On<SyncTestMismatch>| error!("{:?}", mismatch.event()))
        .run())
}

fn start_session(flags: Flags) -> Result<Session<Config>, Box<dyn Error>> {
    let builder = SessionBuilder::new().with_num_players(PLAYERS)?;
    let (Some(peer), Some(port), Some(player)) = (flags.peer, flags.port, flags.player) else {
        let builder = builder.with_max_prediction_window(ROLLBACK + 1);
        let session = builder
            .with_check_distance(ROLLBACK)
            .start_synctest_session()?;
        return Ok(Session::SyncTest(session));
    };
    let socket = UdpNonBlockingSocket::bind_to_port(port);
    let socket = socket.map_err(|error| format!("port {port}: {error}"))?;
    let session = builder
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
        .add_player(PlayerType::Local, player.into())?
        .add_player(PlayerType::Remote(peer), 1 - usize::from(player))?
        .start_p2p_session(socket)?;
    Ok(Session::P2P(session))
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, players: Res<LocalPlayers>, mut commands: Commands) {
    use KeyCode::*;
    const KEYS: [[KeyCode; 5]; PLAYERS] = [
        [KeyA, KeyD, KeyW, KeyS, Space],
        [ArrowLeft, ArrowRight, ArrowUp, ArrowDown, Enter],
    ];
    let buttons = players.0.iter().map(|&handle| {
        let [left, right, away, near, fire] = KEYS[handle].map(|key| keys.pressed(key));
        let roll =
            [(left, right), (away, near)].map(|(less, more)| i8::from(more) - i8::from(less));
        (handle, Buttons { roll, fire })
    });
    commands.insert_resource(LocalInputs::<Config>(buttons.collect()));
}

fn report_network(mut session: ResMut<Session<Config>>, mut peer_has_left: Local<bool>) {
    if let Session::P2P(session) = &mut *session {
        for event in session.events() {
            match event {
                GgrsEvent::Disconnected { .. } => {
                    *peer_has_left = true;
                    info!("the other player has left");
                }
                // Its last checksums are of frames that are now played again without its input.
                GgrsEvent::DesyncDetected { .. } if *peer_has_left => {}
                GgrsEvent::DesyncDetected { .. } => error!("{event:?}"),
                _ => info!("{event:?}"),
            }
        }
    }
}

fn show_status(
    mut window: Single<&mut Window>,
    frame: Res<RollbackFrameCount>,
    physics: Res<PhysicsWorld>,
) {
    let (frame, hash) = (frame.0, physics.hash());
    window.title =
        format!("rollback: WASD and Space, arrows and Enter - frame {frame}, {hash:016x}");
}
