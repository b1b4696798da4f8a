//! Recordings that write themselves.

use bevy_impetus::{AutoRecord, PhysicsRecording};

use super::*;

fn kick(rig: &mut Rig, body: Entity) {
    rig.step(10);
    rig.push(body, |it| it.apply_linear_impulse(Vec3::X * 80.0));
    rig.step(2);
    rig.insert(body, LinearVelocity::ZERO);
}

fn server(folder: &std::path::Path, files: usize) -> (Rig, Entity) {
    let (mut rig, mut wish) = (Rig::weightless(), AutoRecord::new(folder));
    wish.remaining = files;
    rig.insert_resource(wish);
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.insert(cube, Name::new("crate"));
    (rig, cube)
}

#[test]
fn a_server_records_its_first_anomalies_and_runs_on() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().join("not yet made");
    for _restart in 0..2 {
        let (mut rig, cube) = server(&folder, 2);
        (0..3).for_each(|_| kick(&mut rig, cube));
        assert_eq!(rig.physics().steps(), 36);
    }
    let files = folder.read_dir().unwrap().map(|it| it.unwrap().file_name());
    let mut files = Vec::from_iter(files);
    files.sort();
    let expected = ["11-2", "11", "23-2", "23"].map(|it| format!("anomaly-{it}.impetus"));
    assert_eq!(files, expected.each_ref().map(String::as_str));

    let recording = PhysicsRecording::read(folder.join(&files[1])).unwrap();
    assert_eq!(
        recording.anomaly(),
        Some("\"crate\" gained 80.0 m/s in one step")
    );
    let mut rig = Rig::new();
    let cube = recording.open(rig.world_mut()).unwrap().restored.spawned[0];
    assert_eq!(rig.velocity(cube), Vec3::X * 80.0);
    scrub_to(&mut rig, 10);
    assert_eq!(rig.velocity(cube), Vec3::ZERO);
}

#[test]
fn a_folder_that_cannot_be_made_does_not_stop_the_game() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut rig, cube) = server(&file.path().join("below a file"), 1);
    kick(&mut rig, cube);
    assert_eq!(rig.physics().steps(), 12);
    assert_eq!(rig.world().resource::<AutoRecord>().remaining, 0);
}
