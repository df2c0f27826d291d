//! What a libcuseal that is already built says of itself.

use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, mem, ptr};

const RTLD_LAZY: c_int = 1;

extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// `cuseal_build_info`, as release 1.0 has it.
#[repr(C)]
struct BuildInfo {
    size: u32,
    cuda_version: i32,
    architectures: *const c_char,
    modules: *const c_char,
    compiler: *const c_char,
}

/// The release in the pkg-config file of an installation or a build folder.
pub fn declared_version(folder: &Path) -> Option<String> {
    let read = |place| fs::read_to_string(folder.join(place).join("cuseal.pc")).ok();
    let text = ["pkgconfig", "generated"].into_iter().find_map(read)?;
    text.lines().find_map(|line| Some(line.strip_prefix("Version:")?.trim().into()))
}

/// What an ELF file is for, as Rust names it.
pub fn processor(path: &Path) -> Option<&'static str> {
    let mut header = [0; 20];
    fs::File::open(path).ok()?.read_exact(&mut header).ok()?;
    match u16::from_le_bytes([header[18], header[19]]) {
        62 => Some("x86_64"),
        183 => Some("aarch64"),
        _ => None,
    }
}

/// A shared libcuseal, which stays loaded. Loading touches no CUDA.
pub struct Library(*mut c_void);

impl Library {
    /// `None` if there is no such file, or it is for another system.
    pub fn load(path: &Path) -> Option<Self> {
        let path = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: the path ends in a NUL, and the program is about to link this very code.
        let handle = unsafe { dlopen(path.as_ptr(), RTLD_LAZY) };
        (!handle.is_null()).then_some(Self(handle))
    }

    pub fn version(&self) -> Option<String> {
        // SAFETY: the C API declares it so, and its string lasts as long as the library.
        unsafe {
            let version: Option<extern "C" fn() -> *const c_char> =
                mem::transmute(dlsym(self.0, c"cuseal_version".as_ptr()));
            Some(CStr::from_ptr(version?()).to_string_lossy().into())
        }
    }

    /// The major and the minor.
    pub fn abi_version(&self) -> Option<(i32, i32)> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the C API declares it so.
        let get: Option<extern "C" fn(&mut i32, &mut i32)> =
            unsafe { mem::transmute(dlsym(self.0, c"cuseal_abi_version".as_ptr())) };
        get?(&mut major, &mut minor);
        Some((major, minor))
    }

    /// Separated by semicolons. Only a library of this crate's ABI may be asked.
    pub fn modules(&self) -> Option<String> {
        let mut info = BuildInfo {
            size: mem::size_of::<BuildInfo>() as u32,
            cuda_version: 0,
            architectures: ptr::null(),
            modules: ptr::null(),
            compiler: ptr::null(),
        };
        // SAFETY: the C API declares it so, and a success has set the strings.
        unsafe {
            let get: Option<extern "C" fn(&mut BuildInfo) -> i32> =
                mem::transmute(dlsym(self.0, c"cuseal_get_build_info".as_ptr()));
            (get?(&mut info) == 0).then(|| CStr::from_ptr(info.modules).to_string_lossy().into())
        }
    }
}
