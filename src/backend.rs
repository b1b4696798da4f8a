//! The choice of graphics backend.

use bevy::prelude::*;
use bevy::render::RenderPlugin;

use bevy::render::settings::{Backends, InstanceFlags, WgpuSettings};
use bevy::tasks::block_on;

/// No graphics adapter supports the backend that this platform uses.
#[derive(Clone, Debug, thiserror::Error)]
#[error("no graphics adapter was found ({reason}). {ADVICE}")]
pub struct NoAdapter {
    reason: String,
}

const ADVICE: &str = if cfg!(windows) {
    "DirectX 12 is needed: update the graphics driver."
} else if cfg!(target_os = "macos") {
    "Metal is needed."
} else {
    "Install a Vulkan driver; without a GPU, Mesa's (mesa-vulkan-drivers) draws in software."
};

/// Bevy's [`RenderPlugin`], forced to DirectX 12 on Windows whatever `WGPU_BACKEND` says.
/// Elsewhere it uses the platform's backend.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # fn main() -> Result<(), bevy_impetus::NoAdapter> {
/// App::new().add_plugins(DefaultPlugins.set(bevy_impetus::render_plugin()?));
/// # Ok(())
/// # }
/// ```
///
/// # Errors
///
/// Fails if there is no adapter. Bevy itself would panic in that case.
pub fn render_plugin() -> Result<RenderPlugin, NoAdapter> {
    let settings = if cfg!(windows) {
        force_dx12(default())
    } else {
        default()
    };
    find_adapter(&settings)?;
    Ok(RenderPlugin {
        render_creation: settings.into(),
        ..default()
    })
}

fn force_dx12(settings: WgpuSettings) -> WgpuSettings {
    // DX12 needs this flag, and Bevy drops it in release builds if `WGPU_BACKEND` names another backend.
    let instance_flags = settings.instance_flags | InstanceFlags::VALIDATION_INDIRECT_CALL;
    WgpuSettings {
        backends: Some(Backends::DX12),
        instance_flags,
        ..settings
    }
}

fn find_adapter(settings: &WgpuSettings) -> Result<(), NoAdapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = settings.backends.unwrap_or_default();
    descriptor.flags = settings.instance_flags;
    descriptor.backend_options.dx12.shader_compiler = settings.dx12_shader_compiler.clone();
    let request = wgpu::Instance::new(descriptor).request_adapter(&default());
    block_on(request).map(drop).map_err(|error| NoAdapter {
        reason: error.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dx12_overrides_another_backend_and_keeps_the_validation_it_needs() {
        let settings = force_dx12(WgpuSettings {
            backends: Some(Backends::VULKAN),
            instance_flags: InstanceFlags::empty(),
            ..default()
        });
        assert_eq!(settings.backends, Some(Backends::DX12));
        assert!(
            settings
                .instance_flags
                .contains(InstanceFlags::VALIDATION_INDIRECT_CALL)
        );
    }

    #[test]
    fn no_adapter_is_an_error_and_not_a_panic() {
        let settings = WgpuSettings {
            backends: Some(Backends::empty()),
            ..default()
        };
        let message = find_adapter(&settings).unwrap_err().to_string();
        assert!(
            message.starts_with("no graphics adapter was found"),
            "{message}"
        );
    }
}
