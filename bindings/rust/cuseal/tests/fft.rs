//! Transforms and convolutions along any axes, with NumPy's and SciPy's answers.

mod support;

use cuseal::array::Shaped;
use cuseal::fft::{ConvolveMode, FftOptions, Filter, Norm};
use cuseal::{Buffer, Complex, ErrorKind, Result};
use support::on_each_backend;

fn rounded(numbers: Vec<f64>) -> Vec<f64> {
    numbers.iter().map(|number| (number * 1e9).round() / 1e9).collect()
}

#[test]
fn transforms_take_axes_lengths_and_norms() -> Result<()> {
    on_each_backend(|new_stream| {
        let stream = new_stream();
        let buffer = Buffer::from_slice(&new_stream(), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
        let matrix = Shaped::new(&stream, &buffer, &[3, 2])?;
        let columns = FftOptions { axes: Some(&[0]), lengths: Some(&[4]), norm: Norm::Ortho };
        let spectra = matrix.fft(columns)?;
        let expected = [(4.5, 0.0), (6.0, 0.0), (-2.0, -1.5), (-2.0, -2.0), (1.5, 0.0), (2.0, 0.0)];
        assert_eq!(spectra.to_vec()?, expected.map(|(re, im)| Complex { re, im }));
        let back = Shaped::from_tensor(&stream, &spectra).ifft::<f64>(columns)?;
        assert_eq!(rounded(back.to_vec()?), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 0.0]);
        let none = FftOptions { axes: Some(&[]), ..FftOptions::default() };
        assert_eq!(matrix.fft(none).unwrap_err().kind(), ErrorKind::InvalidArgument);
        Ok(())
    })
}

#[test]
fn convolutions_have_every_mode() -> Result<()> {
    on_each_backend(|new_stream| {
        let stream = new_stream();
        let (row, taps) = ([1.0, 2.0, 3.0, 4.0], [1.0, 0.0, -2.0]);
        let answers: [(ConvolveMode, &[f64]); 4] = [
            (ConvolveMode::Full, &[1.0, 2.0, 1.0, 0.0, -6.0, -8.0]),
            (ConvolveMode::Same, &[2.0, 1.0, 0.0, -6.0]),
            (ConvolveMode::Valid, &[1.0, 0.0]),
            (ConvolveMode::Circular, &[-5.0, -6.0, 1.0, 0.0]),
        ];
        for (mode, answer) in answers {
            let column = Shaped::new(&stream, &row, &[4, 1])?;
            let result =
                column.convolve(&Shaped::new(&stream, &taps, &[3, 1])?, mode, Some(&[0]))?;
            assert_eq!(rounded(result.to_vec()?), answer);
            let filter = Filter::new(&new_stream(), &taps, row.len(), mode)?;
            let mut out = vec![0.0; filter.result_length()];
            filter.apply(&stream, &row, &mut out)?;
            assert_eq!(rounded(out), answer);
        }
        Ok(())
    })
}
