//! Files that are invalid, or use what is not supported.

use super::joints::hung;
use super::*;

fn sound() -> File {
    let rock = node(
        "rock",
        [3.0, 0.0, 0.0],
        json!({"collider": {"geometry": {"mesh": 0}}}),
    );
    let mut file = hung(
        json!({"limits": [{"linearAxes": [0], "min": 0, "max": 1}], "drives": []}),
        json!({}),
    );
    file.0["nodes"]
        .as_array_mut()
        .unwrap()
        .push(and(rock, json!({"children": []})));
    file.set("/scenes/0/nodes", json!([0, 1, 2]))
}

#[test]
fn each_fault_is_named_with_its_file_and_node() {
    let part = |node: usize, path: &str| format!("/nodes/{node}/extensions/{BODIES}/{path}");
    let joint = |path: &str| format!("/extensions/{BODIES}/physicsJoints/0/{path}");
    let ball_shape = || "/extensions/KHR_implicit_shapes/shapes/1".to_owned();
    let drive = json!({"type": "linear", "mode": "force", "axis": 3});
    for (pointer, value, expected) in [
        (
            part(1, "motion"),
            json!({"mas": 1}),
            "node 1 \"ball\": motion: unknown field `mas`",
        ),
        (
            part(1, "motion/mass"),
            json!(1e300),
            "\"ball\": motion: the mass is inf",
        ),
        (
            part(1, "collider/geometry"),
            json!({"shape": 7}),
            "\"ball\": collider: there is no shapes[7]",
        ),
        (
            part(1, "collider/geometry"),
            json!({"node": 7}),
            "\"ball\": collider: there is no node 7",
        ),
        (
            part(1, "collider/geometry"),
            json!({"mesh": u64::MAX}),
            "\"ball\": collider: there is no mesh",
        ),
        (part(1, "collider/geometry"), json!({}), "exactly one of"),
        (
            format!("/nodes/2/extensions/{BODIES}"),
            json!({"trigger": {"nodes": [2]}}),
            "not a trigger below it",
        ),
        (
            ball_shape(),
            json!({"type": "torus"}),
            "\"ball\": collider: shapes[1]: the type \"torus\"",
        ),
        (
            ball_shape(),
            json!({"type": "sphere", "sphere": {"radius": -1}}),
            "radius must be positive",
        ),
        (
            part(0, "joint/connectedNode"),
            json!(9),
            "\"hook\": joint: there is no node 9",
        ),
        (
            joint("limits/0/min"),
            json!(2),
            "\"hook\": joint: physicsJoints[0]: limit 0: `max`",
        ),
        (
            joint("limits/0/linearAxes"),
            json!([0, 3]),
            "limit 0: its axes",
        ),
        (joint("drives"), json!([drive]), "drive 0: its axis"),
        (
            "/scenes/0/nodes".into(),
            json!([0, 2]),
            "node 1 \"ball\" is not in the scene",
        ),
        (
            "/scenes/0/nodes".into(),
            json!([2, 2]),
            "is in the scene twice",
        ),
        (
            "/nodes/2/children".into(),
            json!([2]),
            "node 2 \"rock\": its parents form a cycle",
        ),
        (
            "/nodes/2/children".into(),
            json!([9]),
            "nodes[2].children[0]",
        ),
        (
            "/accessors/0/count".into(),
            json!(u64::MAX),
            "\"rock\": collider: mesh 0: accessor 0",
        ),
        ("/accessors/0/count".into(), json!(3), "it names vertex 3"),
        (
            "/accessors/1/componentType".into(),
            json!(5126),
            "accessor 1 has the wrong type",
        ),
        (
            "/bufferViews/1/byteOffset".into(),
            json!(u64::MAX),
            "runs past the end",
        ),
        (
            "/buffers/0/byteLength".into(),
            json!(61),
            "buffer 0: it has 60 of its 61 bytes",
        ),
        (
            "/meshes/0/primitives/0/attributes/POSITION".into(),
            json!(9),
            "there is no accessor 9",
        ),
        (
            "/extensionsUsed".into(),
            json!(["OMI_physics_body"]),
            "OMI_physics_body is not supported",
        ),
    ] {
        let error = read(&sound().set(&pointer, value)).err().expect(expected);
        assert!(error.contains(expected), "{error}");
        assert_eq!(error.matches("test.glb: ").count(), 1, "{error}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused_and_a_damaged_one_does_not_panic() {
    let folder = tempfile::tempdir().unwrap();
    let path = sound().write(folder.path(), "test.glb");
    let whole = std::fs::read(&path).unwrap();
    let opens = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        GltfPhysics::read(&path).is_ok()
    };
    assert!(opens(&whole));
    assert!(
        (0..whole.len())
            .step_by(7)
            .all(|length| !opens(&whole[..length]))
    );
    for place in (0..whole.len()).filter(|&it| it < 20 || whole[it].is_ascii_digit()) {
        for byte in [0, b'0', b'9'] {
            let mut damaged = whole.clone();
            damaged[place] = byte;
            opens(&damaged);
        }
    }
}

#[test]
fn what_is_approximated_gets_a_warning() {
    let limit = json!({"linearAxes": [1], "min": -1, "max": 1, "stiffness": 9, "damping": 1});
    let mut rig = Rig::new();
    let root = rig.spawn(Transform::IDENTITY);
    read(&hung(json!({"limits": [limit]}), json!({})))
        .unwrap()
        .spawn(rig.world_mut(), root);
    rig.step(1);
    let [warning] = &rig.errors()[..] else {
        panic!("there should be one")
    };
    assert!(warning.problem.is_warning());
    assert!(
        warning
            .to_string()
            .contains("node 0 \"hook\": joint: the damping of limit 0")
    );
}
