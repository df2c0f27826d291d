//! Calls plain.cu through its generated module.

include!("bindings.rs");

use cuseal_abi::Device;
use std::ptr;

// As a program for 1.0 would, beside the module.
extern "C" {
    pub fn my_negated(x: i8) -> i8;
}

fn main() -> cuseal_abi::Result<()> {
    let stream = kit__runtime().stream(kit__runtime().best_device())?;
    let x = stream.upload(&[1.0_f32, 2.0])?;
    let mut y = stream.zeroed::<f32>(2)?;
    let mut options = Options { scale: 0.0, steps: [0; 2], mode: Mode::slow };
    let mut counter = ptr::null_mut();
    // SAFETY: each pointer has as many elements as the call says.
    unsafe {
        assert_eq!(my_negated(1), -1);
        my_defaults(Device::Cpu, &mut options)?;
        assert_eq!(my_doubled(options)?, Options { scale: 1.0, steps: [2, 4], mode: Mode::exact });
        let ray = Ray { origin: float3 { x: 1.0, y: 2.0, z: 3.0 }, length: 0.1 };
        assert_eq!(my_moved(0, ray, ray.origin)?.origin.z, 6.0);
        assert_eq!((my_open(&mut counter, 4)?, my_count(counter)?), (0, 5));
        my_close(&mut counter)?;
        assert_eq!((my_name(Mode::fast)?.as_deref(), my_name(Mode::slow)?), (Some("fast"), None));
        assert_eq!(my_length(Device::Cpu, c"abc".as_ptr())?, 3);
        assert_eq!(my_address(&stream, x.view())?, x.as_ptr() as u64);

        my_square(&stream, y.view_mut(), x.as_ptr(), 2).or_else(|error| match stream.device() {
            Device::Cpu => Ok(println!("{:?}", error.kind())),
            _ => Err(error),
        })?;
        if stream.device() != Device::Cpu {
            saxpy(&stream, [1, 1, 1], [2, 1, 1], 0, 10.0, x.view(), y.view_mut(), 2)?;
            println!("{:?}", y.to_vec()?);
        }
    }
    Ok(())
}
