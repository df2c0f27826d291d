//! Each way into the interleaver. Python's tests compare its pictures with NumPy's and ffmpeg's.

mod support;

use cuseal::interleave::{Calibration, Mask, Pattern, Picture, Sampling, Stereo, Stripes};
use cuseal::{Buffer, ErrorKind, Result};
use support::on_each_backend;

#[test]
fn a_mask_in_padded_rows_equals_the_lens_that_it_tabulates() -> Result<()> {
    let (view, panel) = (Picture::rgb(3, 2).padded(10), Picture::rgb(3, 2));
    let views: Vec<u8> = (0..7).flat_map(|number| [number; 20]).collect();
    let table: Vec<u8> = (0..49).map(|i| (2 * (i % 7) + 7 - i / 7) % 7).collect();
    on_each_backend(|new_stream| {
        let stream = new_stream();
        let mask = Mask { table: &table, columns: 7, ..Mask::default() };
        for pattern in [
            Pattern::mask(&stream, 7, &mask, false)?,
            Pattern::lens(7, 3.5, 1.0 / 6.0, 0.0, Stripes::Rgb, false)?,
        ] {
            let mut out = Buffer::zeroed(&stream, panel.elements())?;
            pattern.interleave(&stream, (&views, view), Sampling::default(), (&mut out, panel))?;
            assert_eq!(out.to_vec()?, [0, 2, 4, 6, 1, 3, 5, 0, 2, 6, 1, 3, 5, 0, 2, 4, 6, 1]);
        }
        Ok(())
    })
}

#[test]
fn a_looking_glass_takes_a_quilt() -> Result<()> {
    let portrait = Calibration::new(
        1536,
        2048,
        52.56046553048362,
        -7.1423088016812,
        0.47345216539737284,
        324.0,
    );
    let pattern = Pattern::looking_glass(48, &portrait)?;
    let quilt: Vec<u8> = (0..48).flat_map(|i| [(5 - i / 8) * 8 + i % 8; 3]).collect();
    let (source, panel) = ((&quilt, Picture::rgb(8, 6)), Picture::rgb(1536, 2048));
    on_each_backend(|new_stream| {
        let (mut out, how) = (vec![0; panel.elements()], Sampling::bilinear(None));
        pattern.interleave_quilt(&new_stream(), source, (8, 6), how, (&mut out, panel))?;
        assert_eq!(out[..6], [21, 18, 16, 13, 11, 8]);
        let error = pattern.interleave_quilt(&new_stream(), source, (8, 5), how, (&mut out, panel));
        assert_eq!(error.unwrap_err().kind(), ErrorKind::InvalidArgument);
        Ok(())
    })
}

#[test]
fn an_eye_sees_one_of_two_separate_views() -> Result<()> {
    let (left, right) = ([0.25_f32; 4], [0.5; 4]);
    let (views, panel) = ((&[&left, &right][..], Picture::rgba(1, 1)), Picture::rgba(2, 1));
    let pattern = Pattern::stereo(Stereo::Columns, true)?;
    on_each_backend(|new_stream| {
        let (stream, mut both, mut seen) = (new_stream(), [0.0; 8], [0.0; 8]);
        pattern.interleave_separate(&stream, views, Sampling::default(), (&mut both, panel))?;
        assert_eq!(both[..], [right, left].concat());
        pattern.eye(&stream, (&both, panel), 0, &mut seen)?;
        assert_eq!(seen, [0.25; 8]);
        Ok(())
    })
}
