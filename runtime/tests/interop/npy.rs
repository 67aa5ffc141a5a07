//! `.npy` files. Fixtures are spelled out here, as NumPy's format documentation defines them.

use std::fs;
use std::path::PathBuf;

use ufunc_runtime::{Array, Complex, DType, Error, Slice};

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.npy"))
}

fn file(descriptor: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descriptor}, 'fortran_order': {fortran}, 'shape': {shape}, }}  \n");
    with_header(&header, data)
}

fn with_header(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn read(name: &str, bytes: &[u8]) -> Result<Array, Error> {
    fs::write(path(name), bytes).unwrap();
    Array::read_npy(path(name))
}

#[test]
fn reads_both_orders_of_axes_and_of_bytes() -> Result<(), Error> {
    let big = read("big", &file("'>i2'", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0]))?;
    assert_eq!((big.shape(), big.to_vec::<i16>()?), (&[2, 3][..], vec![1, 2, 3, 4, 5, 256]));
    let parts = [1.5_f32.to_be_bytes(), (-2.0_f32).to_be_bytes()].concat();
    assert_eq!(
        read("complex", &file("'>c8'", "False", "()", &parts))?.to_vec::<Complex<f32>>()?,
        [Complex::new(1.5, -2.0)]
    );
    assert_eq!(
        read("bool", &file("'|b1'", "False", "(3,)", &[0, 1, 7]))?.as_slice::<bool>()?,
        [false, true, true]
    );
    assert_eq!(read("empty", &file("'<f8'", "False", "(0, 3)", &[]))?.shape(), [0, 3]);
    Ok(())
}

#[test]
fn reads_the_headers_that_numpy_loads() -> Result<(), Error> {
    let headers = [
        "{'descr': '>i2', 'fortran_order': False, 'shape': (1L, 2L), }\n",
        "{u'descr': u'>i2', u'fortran_order': False, U\"shape\": (1, 2L)}\n",
        "{\n  'descr': '>i2',\n  'fortran_order': False,\n  'shape': (1,\n2)\n}\n\n",
        "{'descr': '>i2',\r\n\t'fortran_order': False,\r\n\t'shape': (1, 2)}\r\n",
        " {'shape':(1,2),'fortran_order':False,'descr':'>h'}",
        "{'descr': '>i2', # it's [big]\n'fortran_order': False, 'shape': (1, 2)}\n   ",
    ];
    for header in headers {
        let array = read("spelled", &with_header(header, &[0, 3, 1, 0]))?;
        assert_eq!(
            (array.shape(), array.to_vec::<i16>()?),
            (&[1, 2][..], vec![3, 256]),
            "{header}"
        );
    }
    for version in [2, 3] {
        let header = headers[2].as_bytes();
        let start = [&b"\x93NUMPY"[..], &[version, 0, header.len() as u8, 0, 0, 0]].concat();
        let array = read("spelled", &[&start, header, &[0, 3, 1, 0]].concat())?;
        assert_eq!(array.to_vec::<i16>()?, [3, 256]);
    }
    Ok(())
}

#[test]
fn reads_each_spelling_of_a_dtype() -> Result<(), Error> {
    use DType::*;

    let long = if size_of::<std::ffi::c_long>() == 8 { U64 } else { U32 };
    let spellings = [
        (Bool, "|? ? b1 bool bool_"),
        (I8, "|b <b i1 int8 byte"),
        (U8, "|B u1 uint8 ubyte"),
        (I16, "<h short"),
        (U16, ">H ushort"),
        (I32, "<i =i4 intc"),
        (U32, "<I uint32"),
        (I64, "<q int64 longlong"),
        (U64, "<Q <u8"),
        (long, "<L ulong"),
        (F16, "<e half"),
        (F32, "<f single float32"),
        (F64, "<d =d |d d f8 float double"),
        (C64, "<F complex64"),
        (C128, ">D complex cdouble"),
    ];
    for (dtype, spellings) in spellings {
        for spelling in spellings.split(' ') {
            let bytes = file(&format!("'{spelling}'"), "False", "(1,)", &[0; 16]);
            assert_eq!(read("dtype", &bytes)?.dtype(), dtype, "{spelling}");
        }
    }
    let big = file("'>d'", "False", "(1,)", &1.5_f64.to_be_bytes());
    assert_eq!(read("dtype", &big)?.to_vec::<f64>()?, [1.5]);
    Ok(())
}

#[test]
fn every_dtype_and_layout_comes_back() -> Result<(), Error> {
    let numbers = Array::from_vec((0..24_u8).collect(), &[2, 3, 4])?;
    for &dtype in DType::ALL.iter().filter(|&&dtype| dtype != DType::BF16) {
        let array = numbers.astype(dtype)?;
        let stepped = array.slice_axis(2, Slice::from(..).step(-2))?;
        for view in [
            array.view(),
            array.transpose(),
            array.index_axis(0, 1)?,
            stepped,
            array.slice_axis(0, 2..)?,
        ] {
            view.write_npy(path("round_trip"))?;
            let back = Array::read_npy(path("round_trip"))?;
            assert_eq!((back.dtype(), back.shape()), (dtype, view.shape()));
            assert_eq!(
                back.astype(DType::U8)?.to_vec::<u8>()?,
                view.astype(DType::U8)?.to_vec::<u8>()?
            );
        }
    }
    Ok(())
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let whole = file("'<f8'", "False", "(2,)", &[0; 16]);
    let cases = [
        (whole[..whole.len() - 1].to_vec(), "needs 16 bytes, but 15 follow"),
        (whole[..20].to_vec(), "truncated inside its header"),
        (whole[..7].to_vec(), "truncated inside its header"),
        (Vec::new(), "not a .npy file"),
        (b"PK\x03\x04".to_vec(), ".npz"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "claims 4294967295 bytes"),
        (file("'<f8'", "False", "(1000000, 1000000)", &[0; 8]), "truncated"),
        (file("'<f8'", "False", "(4294967296, 4294967296)", &[]), "too large"),
        (file("'<f8'", "False", "(-1,)", &[]), "shape"),
        (file("'<f8'", "False", &"(".repeat(5000), &[]), "not supported"),
        (file("'<f16'", "False", "(1,)", &[0; 16]), "'<f16' is not supported"),
        (file("'<g'", "False", "(1,)", &[0; 16]), "'<g' is not supported"),
        (file("'bfloat16'", "False", "(1,)", &[0; 2]), "'bfloat16' is not supported"),
        (file("'<f8L'", "False", "(1,)", &[0; 8]), "'<f8L' is not supported"),
        (file("''", "False", "(1,)", &[0; 8]), "'' is not supported"),
        (file("'<f8'", "False", "(1L2,)", &[0; 96]), "header"),
        (b"\x93NUMPY\x04\x00\0\0\0\0".to_vec(), "version is 4.0"),
        (file("'<U3'", "False", "(1,)", &[0; 12]), "'<U3' is not supported"),
        (file("'|O'", "False", "(1,)", &[]), "'|O' is not supported"),
        (file("[('x', '<f4')]", "False", "(1,)", &[0; 4]), "structured"),
    ];
    for (bytes, cause) in cases {
        let message = read("bad", &bytes).unwrap_err().to_string();
        assert!(
            message.contains(cause) && message.contains("bad.npy"),
            "{message:?} lacks {cause:?}"
        );
    }
}

#[test]
fn a_failed_write_keeps_the_old_file() -> Result<(), Error> {
    let array = Array::from_vec(vec![1.5_f32], &[1])?;
    array.write_npy(path("kept"))?;
    let message = array.astype(DType::BF16)?.write_npy(path("kept")).unwrap_err().to_string();
    assert!(message.contains("bfloat16"), "{message}");
    assert_eq!(Array::read_npy(path("kept"))?.to_vec::<f32>()?, [1.5]);

    let folder = path("occupied");
    fs::create_dir_all(folder.join("target.npy")).unwrap();
    assert!(matches!(array.write_npy(folder.join("target.npy")), Err(Error::File { .. })));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    Ok(())
}
