//! Where the network runs while it trains.

use anyhow::Result;

/// The most rows that go through the network together on a CPU, so that activations stay in cache.
const CPU_PASS_ROWS: usize = 256;

/// Where inference and updates run. Fields and evaluations are always on the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// All threads of the CPU.
    #[default]
    Cpu,
    /// A graphics card, through Vulkan, Metal or DirectX. It needs the cargo feature `wgpu`.
    Wgpu,
}

/// A device that is ready for use.
#[derive(Clone)]
pub struct Engine {
    pub device: burn::tensor::Device,
    /// The most rows that go through the network together.
    pub pass_rows: usize,
}

impl Engine {
    pub fn cpu() -> Self {
        Self { device: burn::tensor::Device::flex(), pass_rows: CPU_PASS_ROWS }
    }

    pub fn open(device: Device) -> Result<Self> {
        match device {
            Device::Cpu => Ok(Self::cpu()),
            Device::Wgpu => Self::wgpu(),
        }
    }

    #[cfg(feature = "wgpu")]
    fn wgpu() -> Result<Self> {
        /// Each pass waits for the card twice, so passes should be few.
        const PASS_ROWS: usize = 16_384;
        // A process can set the card up only once.
        static CARD: std::sync::LazyLock<Result<burn::tensor::Device, String>> =
            std::sync::LazyLock::new(|| {
                burn::tensor::Device::wgpu_options().init().map_err(|error| error.to_string())
            });
        let device = CARD.clone().map_err(|cause| {
            anyhow::anyhow!(
                "no GPU can be used ({cause}); install your card's Vulkan, Metal or DirectX \
                 driver (on Debian, mesa-vulkan-drivers), or use --device cpu"
            )
        })?;
        Ok(Self { device, pass_rows: PASS_ROWS })
    }

    #[cfg(not(feature = "wgpu"))]
    fn wgpu() -> Result<Self> {
        anyhow::bail!(
            "this sheepdog was built without the device wgpu; build it with \
             `cargo install --locked --path . --features wgpu`, or use --device cpu"
        )
    }
}
