//! Checks an accessor before it is read.

use gltf::accessor::{DataType, Dimensions};
use gltf::{Accessor, buffer};

/// The `gltf` crate's reader assumes that an accessor has the right type, and fits in its buffer.
pub fn check(
    accessor: &Accessor,
    dimensions: Dimensions,
    types: &[DataType],
    buffers: &[Vec<u8>],
) -> Result<(), String> {
    let index = accessor.index();
    if accessor.dimensions() != dimensions || !types.contains(&accessor.data_type()) {
        return Err(format!("accessor {index} has the wrong type"));
    }
    let fits = |view: buffer::View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end = || {
            (count
                .checked_sub(1)?
                .checked_mul(stride)?
                .checked_add(size)?)
            .checked_add(offset)
        };
        let available = buffers.get(view.buffer().index()).map_or(0, Vec::len);
        stride >= size
            && end().is_some_and(|end| end <= view.length())
            && view.offset().saturating_add(view.length()) <= available
    };
    let (count, size) = (accessor.count(), accessor.size());
    let is_whole = count > 0
        && (accessor.view()).is_none_or(|view| fits(view, accessor.offset(), count, size))
        && accessor.sparse().is_none_or(|it| {
            let (places, values) = (it.indices(), it.values());
            let width = places.index_type().size();
            fits(places.view(), places.offset(), it.count(), width)
                && fits(values.view(), values.offset(), it.count(), size)
        });
    let is_whole = is_whole.then_some(());
    is_whole.ok_or_else(|| format!("accessor {index} is empty, or runs past the end of its buffer"))
}
