//! From a file's bytes to a document whose indices are all in range, and its buffers.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use gltf::json::Root;
use gltf::{Document, buffer};

/// The most bytes to read for a file and its buffers together.
pub const MAX_SIZE: u64 = 1 << 30;
/// The size of a `.glb` file's header, which ends with the length of the file.
const GLB_HEADER: usize = 12;
/// The extensions that this crate reads itself, and that a file may therefore require.
const PHYSICS: [&str; 2] = ["KHR_physics_rigid_bodies", "KHR_implicit_shapes"];

/// Gives the bytes of the file at a path.
pub type Reader<'a> = &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>;

/// `read` is asked for any buffers that are in files of their own.
pub fn open(path: &Path, bytes: &[u8], read: Reader) -> Result<(Document, Vec<Vec<u8>>), String> {
    // The `gltf` crate subtracts the header from the length unchecked.
    let length = bytes.get(GLB_HEADER - 4..).and_then(<[u8]>::first_chunk);
    if bytes.starts_with(b"glTF")
        && length.is_none_or(|&it| (u32::from_le_bytes(it) as usize) < GLB_HEADER)
    {
        return Err("its header is damaged".into());
    }
    let gltf::Gltf { document, mut blob } = gltf::Gltf::from_slice_without_validation(bytes)
        .map_err(|error| format!("it is not a whole glTF file: {error}"))?;
    let document = validate(document.into_json())?;
    let buffers = document.buffers().map(|buffer| {
        let bytes = match buffer.source() {
            buffer::Source::Bin => blob.take().ok_or("the file has no binary chunk".into()),
            buffer::Source::Uri(uri) => read_uri(uri, path, read),
        };
        let whole = bytes.and_then(|bytes| match (bytes.len(), buffer.length()) {
            (found, expected) if found < expected => {
                Err(format!("it has {found} of its {expected} bytes"))
            }
            _ => Ok(bytes),
        });
        whole.map_err(|cause| format!("buffer {}: {cause}", buffer.index()))
    });
    let buffers = buffers.collect::<Result<_, _>>()?;
    Ok((document, buffers))
}

/// Makes the `gltf` crate safe to use on a document: it panics at a bad index.
pub fn validate(mut json: Root) -> Result<Document, String> {
    let required = &mut json.extensions_required;
    required.retain(|name| !PHYSICS.contains(&name.as_str()));
    // The crate's own validation follows these indices before it has checked them.
    for (index, mesh) in json.meshes.iter().enumerate() {
        let mut accessors = mesh.primitives.iter().flat_map(|it| it.attributes.values());
        if let Some(bad) = accessors.find(|it| it.value() >= json.accessors.len()) {
            return Err(format!("mesh {index}: there is no accessor {bad}"));
        }
    }
    Document::from_json(json).map_err(|error| error.to_string())
}

/// A buffer is either in its URI, or in a file whose path is relative to the glTF file's.
fn read_uri(uri: &str, file: &Path, read: Reader) -> Result<Vec<u8>, String> {
    let uri = percent_encoding::percent_decode_str(uri).decode_utf8();
    let uri = uri.map_err(|error| error.to_string())?;
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, text) = data
            .split_once(";base64,")
            .ok_or("its data is not in base64")?;
        return BASE64_STANDARD
            .decode(text)
            .map_err(|error| error.to_string());
    }
    if uri.contains(':') || Path::new(&*uri).has_root() {
        return Err(format!("{uri} is not a relative path"));
    }
    let path = file.parent().unwrap_or(file).join(&*uri);
    read(&path).map_err(|error| format!("{}: {error}", path.display()))
}

/// Takes the file's size out of `budget`.
pub fn read_file(path: &Path, budget: &mut u64) -> io::Result<Vec<u8>> {
    // Opening a pipe could block for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let rest = budget.checked_sub(metadata.len());
    *budget =
        rest.ok_or_else(|| io::Error::other("a file and its buffers may have at most 1 GiB"))?;
    let mut bytes = Vec::new();
    File::open(path)?
        .take(metadata.len())
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
