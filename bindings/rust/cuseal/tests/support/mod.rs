use cuseal::{Result, Stream};
use std::io::Write;

pub fn on_each_backend(case: impl Fn(&dyn Fn() -> Stream) -> Result<()>) -> Result<()> {
    case(&|| Stream::cpu(0).unwrap())?;
    match cuseal::require_gpu() {
        Ok(()) => case(&|| Stream::best().unwrap()),
        Err(error) if std::env::var("CUSEAL_REQUIRE_GPU").as_deref() == Ok("1") => Err(error),
        Err(error) => {
            // Not eprintln, which the test runner would hide.
            let cause = error.cause_id().unwrap();
            std::io::stderr()
                .write_all(format!("SKIPPED on the GPU: {cause}\n").as_bytes())
                .unwrap();
            Ok(())
        }
    }
}
