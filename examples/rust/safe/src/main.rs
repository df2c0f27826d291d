//! A small plotter for Signum. Usage: example-safe ACCOUNT START NONCES FOLDER
//!
//! With 0 nonces it fills the disk. With no arguments it only measures the best device.

mod rate;

use cuseal::plot::{self, Options, Plot};
use std::error::Error;
use std::ops::ControlFlow;
use std::process::ExitCode;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [account, start, count, folder] = &arguments[..] else {
        return match arguments.len() {
            0 => Ok(rate::measure()?),
            _ => Err("Usage: example-safe ACCOUNT START NONCES FOLDER".into()),
        };
    };
    let (account, start) = (account.parse()?, start.parse()?);
    let count = match count.parse()? {
        0 => plot::count_to_fill(folder, account, start)?,
        count => count,
    };
    let wanted = Plot { account, start, count };
    let path = plot::write(folder, wanted, Options::default(), |done, total| {
        eprint!("\r{done} of {total} nonces");
        ControlFlow::Continue(())
    })?;
    eprintln!();
    println!("{}", path.display());
    Ok(ExitCode::SUCCESS)
}
