//! Has the C compiler compare `sys` with the installed header.

use std::{
    io::Write,
    mem::{align_of, offset_of, size_of},
    process::{Command, Output, Stdio},
};

use pitchcopy::sys::*;

fn compile(flags: &str, source: &str) -> Output {
    let mut compiler = Command::new("sh")
        .args(["-c", &format!("cc $(pkg-config --cflags pitchcopy) {flags} -x c -")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    write!(compiler.stdin.take().unwrap(), "#include <pitchcopy.h>\n{source}").unwrap();
    compiler.wait_with_output().unwrap()
}

fn disagreements(facts: &[(String, u64)]) -> Option<String> {
    let assertions: Vec<_> = facts
        .iter()
        .map(|(c, value)| format!("_Static_assert({c} == {value}u, \"{c} is {value} in Rust\");"))
        .collect();
    let output = compile("-fsyntax-only", &assertions.join("\n"));
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

fn field_size<S, F>(_: fn(S) -> F) -> usize {
    size_of::<F>()
}

macro_rules! layout {
    ($name:ident: $($field:ident)+) => {{
        let name = stringify!($name);
        // This stops compiling if a field is left out.
        let _ = |$name { $($field: _),+ }: $name| ();
        [
            (format!("sizeof({name})"), size_of::<$name>()),
            (format!("_Alignof({name})"), align_of::<$name>()),
            $(
                (format!("offsetof({name}, {})", stringify!($field)), offset_of!($name, $field)),
                (format!("sizeof((({name} *)0)->{})", stringify!($field)), field_size(|s: $name| s.$field)),
            )+
        ].map(|(c, value)| (c, value as u64)).to_vec()
    }};
}

#[test]
fn structs_match() {
    let facts = [
        layout!(pc_error: status driver_code index other_index reserved message),
        layout!(pc_options: struct_size flags stream max_blocks max_host_threads backend reserved),
        layout!(pc_memcpy2d_params: struct_size flags element_size width height src_pitch dst_pitch
            src_x src_y dst_x dst_y src_size dst_size src_memory dst_memory),
        layout!(pc_memcpy3d_params: struct_size flags element_size width height depth src_pitch
            dst_pitch src_height dst_height src_x src_y src_z dst_x dst_y dst_z src_size dst_size
            src_memory dst_memory),
        layout!(pc_memcpynd_params: struct_size flags element_size rank extent src_stride dst_stride
            src_offset dst_offset src_size dst_size src_memory dst_memory),
        layout!(pc_strided_params: struct_size flags element_size rank extent src_stride dst_stride
            src_offset dst_offset src_size dst_size src_memory dst_memory),
        layout!(pc_indices: values value_size memory stride limit),
        layout!(pc_indexed_params: struct_size flags dst src count device_count device_count_size
            reserved rejected),
        layout!(pc_layout: struct_size reserved bytes src_begin src_end dst_begin dst_end
            src_slice_stride dst_slice_stride text),
        layout!(pc_device_info: struct_size driver_version memory_bytes backend name),
    ];
    assert_eq!(disagreements(&facts.concat()), None);
}

#[test]
fn constants_match_and_none_is_missing() {
    macro_rules! constants {
        ($($name:ident)+) => { [$((stringify!($name).to_owned(), $name as u64)),+] };
    }
    let facts = constants!(
        PC_VERSION PC_OK PC_ERR_INVALID_VALUE PC_ERR_OUT_OF_BOUNDS PC_ERR_OVERLAP
        PC_ERR_NOT_SUPPORTED PC_ERR_NO_DRIVER PC_ERR_NO_DEVICE PC_ERR_OUT_OF_MEMORY PC_ERR_DRIVER
        PC_ERR_INTERNAL PC_NO_INDEX PC_MEMORY_AUTO PC_MEMORY_HOST PC_MEMORY_DEVICE PC_MEMORY_ARRAY
        PC_FLAG_ASYNC PC_FLAG_NO_KERNELS PC_SIZE_UNKNOWN PC_ALLOW_EMPTY PC_ALLOW_BROADCAST
        PC_MAX_RANK PC_PLAN_DISJOINT PC_FLAG_DEFERRED PC_ALLOW_OVERLAP PC_MAX_STRIDED_RANK
        PC_INDEX_SKIP_NEGATIVE PC_INDEX_WRAP_NEGATIVE PC_INDEX_DISJOINT PC_INDEX_FROM_ONE
    );
    assert_eq!(disagreements(&facts), None);
    let macros = String::from_utf8(compile("-E -dM", "").stdout).unwrap();
    assert_eq!(macros.matches("#define PC_").count(), facts.len());
}

#[test]
fn no_function_is_missing() {
    let header = String::from_utf8(compile("-E -P", "").stdout).unwrap();
    let before_parentheses = header.split('(').filter_map(|c| c.rsplit([' ', '*']).next());
    let functions: Vec<_> = before_parentheses.filter(|name| name.starts_with("pc_")).collect();
    assert!(functions.contains(&"pc_error_string"));
    for name in functions {
        assert!(include_str!("../src/sys.rs").contains(&format!("pub fn {name}(")), "{name}");
    }
}

#[test]
fn a_difference_is_noticed() {
    let report = disagreements(&[("PC_OK".to_owned(), 1)]).unwrap();
    assert!(report.contains("PC_OK is 1 in Rust"), "{report}");
}
