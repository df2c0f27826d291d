//! The array primitives along any axis, with NumPy's answers.

mod support;

use cuseal::array::{self, Operation, Order, Scan, Segments, Shaped, UniqueOptions};
use cuseal::{Bool, Buffer, Device, ErrorKind, Result, F16};
use support::on_each_backend;

const NUMBERS: [i8; 6] = [5, 1, 100, 2, 1, 100];

#[test]
fn sorts_return_their_results() -> Result<()> {
    on_each_backend(|new_stream| {
        let stream = new_stream();
        let buffer = Buffer::from_slice(&new_stream(), &NUMBERS)?;
        let matrix = Shaped::new(&stream, &buffer, &[2, 3])?;
        let sorted = matrix.sort(0, Order::Ascending)?;
        assert_eq!((sorted.shape(), sorted.device()), (&[2, 3][..], stream.device()));
        assert_eq!(sorted.to_vec()?, [2, 1, 100, 5, 1, 100]);
        assert_eq!(matrix.argsort(-1, Order::Descending)?.to_vec()?, [2, 0, 1, 2, 0, 1]);
        let (_, moved) = matrix.sort_pairs(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], 0, Order::Ascending)?;
        assert_eq!(
            (moved.device(), moved.to_vec()?),
            (Device::Cpu, vec![3.0, 1.0, 2.0, 0.0, 4.0, 5.0])
        );

        let (mut top, places) =
            Shaped::from_tensor(&stream, &sorted).topk(2, 1, Order::Descending)?;
        assert_eq!(places.to_vec()?, [2, 0, 2, 0]);
        array::sort_in_place(&new_stream(), &mut top, Segments::whole(), Order::Ascending)?;
        assert_eq!(top.to_vec()?, [2, 5, 100, 100]);
        Ok(())
    })
}

#[test]
fn folds_have_the_type_that_is_asked() -> Result<()> {
    on_each_backend(|new_stream| {
        let stream = new_stream();
        let matrix = Shaped::new(&stream, &NUMBERS, &[2, 3])?;
        assert_eq!(matrix.reduce::<i64>(&[0], Operation::Sum)?.to_vec()?, [7, 2, 200]);
        assert_eq!(matrix.reduce::<i8>(&[0], Operation::Sum)?.to_vec()?, [7, 2, -56]);
        assert_eq!(matrix.reduce::<F16>(&[1, 0], Operation::Min)?.to_vec()?, [F16(0x3c00)]);
        assert_eq!(matrix.reduce::<i64>(&[1, 0], Operation::ArgMax)?.to_vec()?, [4]);
        assert_eq!(matrix.reduce_with_initial(3_i8, &[0], Operation::Max)?.to_vec()?, [5, 3, 100]);
        let running = matrix.scan::<f32>(0, Operation::Sum, Scan::Exclusive)?;
        assert_eq!(running.to_vec()?, [0.0, 0.0, 0.0, 5.0, 1.0, 100.0]);

        let refusal = matrix.reduce::<i32>(&[0], Operation::ArgMax).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::InvalidArgument);
        assert!(matrix.sort(2, Order::Ascending).unwrap_err().to_string().contains("axis 2"));
        Ok(())
    })
}

#[test]
fn selections_have_the_length_that_is_found() -> Result<()> {
    on_each_backend(|new_stream| {
        let stream = new_stream();
        let buffer = Buffer::from_slice(&stream, &NUMBERS)?;
        let matrix = Shaped::new(&stream, &buffer, &[2, 3])?;
        let columns = matrix.compress(&[true, false, true].map(Bool::from), 1)?;
        assert_eq!((columns.shape(), columns.to_vec()?), (&[2, 2][..], vec![5, 100, 2, 100]));
        assert_eq!(matrix.compress(&[Bool(0)], 0)?.shape(), [0, 3]);

        let alone = matrix.unique(UniqueOptions::default())?;
        assert_eq!(alone.values.to_vec()?, [1, 2, 5, 100]);
        assert!(alone.counts.is_none());
        let all = matrix.unique(UniqueOptions { indices: true, inverse: true, counts: true })?;
        assert_eq!(all.indices.unwrap().to_vec()?, [1, 3, 0, 2]);
        assert_eq!(all.inverse.unwrap().to_vec()?, [2, 0, 3, 1, 0, 3]);
        assert_eq!(all.counts.unwrap().to_vec()?, [2, 1, 1, 2]);
        Ok(())
    })
}
