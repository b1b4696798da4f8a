//! An animation of a file's nodes, sampled as the glTF specification's appendix C says.

use bevy::prelude::*;
use gltf::accessor::{DataType, Dimensions};
use gltf::animation::util::ReadOutputs;
use gltf::animation::{Interpolation, Property};

use super::accessor::check;
use crate::math::Rot;

#[derive(Debug)]
pub struct Clip {
    pub name: String,
    /// In seconds.
    pub duration: f32,
    channels: Vec<Channel>,
}

#[derive(Debug)]
struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    /// A cubic spline has three for each time: the tangent in, the value and the tangent out.
    values: Vec<Vec4>,
}

impl Clip {
    pub fn new(
        animation: &gltf::Animation,
        document: &gltf::Document,
        buffers: &[Vec<u8>],
    ) -> Result<Self, String> {
        let index = animation.index();
        let mut channels = Vec::new();
        // The `gltf` crate does not validate a channel's target, and panics at a bad one.
        for (channel, json) in animation
            .channels()
            .zip(&document.as_json().animations[index].channels)
        {
            if json.target.node.value() >= document.nodes().len()
                || json.target.path == gltf::json::validation::Checked::Invalid
            {
                return Err(format!("animation {index}: a channel has no valid target"));
            }
            let channel = Channel::new(&channel, buffers);
            channels.extend(channel.map_err(|cause| format!("animation {index}: {cause}"))?);
        }
        let ends = channels.iter().filter_map(|it| it.times.last().copied());
        Ok(Self {
            name: (animation.name()).map_or_else(|| index.to_string(), Into::into),
            duration: ends.fold(0.0, f32::max),
            channels,
        })
    }

    /// Calls `write` with each node that it moves, and a function that poses the node for this time.
    pub fn sample(&self, time: f32, mut write: impl FnMut(usize, &dyn Fn(&mut Transform))) {
        for channel in &self.channels {
            let value = channel.sample(time);
            write(channel.node, &|transform| match channel.property {
                Property::Translation => transform.translation = value.truncate(),
                Property::Scale => transform.scale = value.truncate(),
                _ => transform.rotation = rotation(value).into(),
            });
        }
    }
}

impl Channel {
    /// `None` for the weights of morph targets.
    fn new(
        channel: &gltf::animation::Channel,
        buffers: &[Vec<u8>],
    ) -> Result<Option<Self>, String> {
        use DataType::{F32, I8, I16, U8, U16};
        let (sampler, property) = (channel.sampler(), channel.target().property());
        check(&sampler.input(), Dimensions::Scalar, &[F32], buffers)?;
        let (dimensions, types) = match property {
            Property::MorphTargetWeights => return Ok(None),
            Property::Rotation => (Dimensions::Vec4, &[F32, I8, U8, I16, U16][..]),
            Property::Translation | Property::Scale => (Dimensions::Vec3, &[F32][..]),
        };
        check(&sampler.output(), dimensions, types, buffers)?;
        let interpolation = sampler.interpolation();
        let per_time = if interpolation == Interpolation::CubicSpline {
            3
        } else {
            1
        };
        if sampler.input().view().is_none()
            || sampler.output().count() != per_time * sampler.input().count()
        {
            return Err("a channel's times and values do not match".into());
        }
        let reader = channel.reader(|it| buffers.get(it.index()).map(Vec::as_slice));
        let times = Vec::from_iter(reader.read_inputs().into_iter().flatten());
        let values: Vec<_> = match reader.read_outputs() {
            Some(ReadOutputs::Rotations(it)) => it.into_f32().map(Vec4::from).collect(),
            Some(ReadOutputs::Translations(it) | ReadOutputs::Scales(it)) => {
                it.map(|it| Vec3::from(it).extend(0.0)).collect()
            }
            _ => Vec::new(),
        };
        let is_sound = values.len() == per_time * times.len()
            && !times.is_empty()
            && times.is_sorted()
            && times.iter().all(|it| it.is_finite())
            && values.iter().all(|it| it.is_finite());
        let channel = Self {
            node: channel.target().node().index(),
            property,
            interpolation,
            times,
            values,
        };
        let channel = is_sound.then_some(Some(channel));
        channel.ok_or_else(|| "a channel's keys are out of order or not finite".into())
    }

    fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&it| it <= time);
        let [a, b] = [next.saturating_sub(1), next.min(self.times.len() - 1)];
        let span = self.times[b] - self.times[a];
        let t = if a == b {
            0.0
        } else {
            (time - self.times[a]) / span
        };
        match self.interpolation {
            Interpolation::Step => self.values[a],
            Interpolation::CubicSpline => {
                let [from, to] = [a, b].map(|key| &self.values[3 * key..]);
                let (share, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
                let bulge = (from[2] * rest - to[0] * t) * (span * t * rest);
                from[1] + (to[1] - from[1]) * share + bulge
            }
            Interpolation::Linear if self.property == Property::Rotation => {
                let [from, to] = [a, b].map(|key| rotation(self.values[key]));
                let turn = (from.inverse() * to).to_scaled_axis();
                Quat::from(from * Rot::from_scaled_axis(turn * t)).into()
            }
            Interpolation::Linear => self.values[a] + (self.values[b] - self.values[a]) * t,
        }
    }
}

fn rotation(value: Vec4) -> Rot {
    let rotation = Rot::from(Quat::from_vec4(value)).try_normalize();
    rotation.unwrap_or_default()
}
