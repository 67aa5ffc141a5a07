"""Checks, without a clock, that release kernels are vectorised: python -m scripts.vectorised

It builds a few families of the catalog and the benchmarks' loops for x86-64, and reads their
machine code.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FAMILIES = "arithmetic,comparison,exponential,powers,trigonometric"
REGISTERS = {"avx2": "ymm", "avx512": "zmm"}

# A kernel, and an instruction that it must apply to whole registers.
KERNELS = {
    # LLVM merges these two, under either name.
    "add_[iu]8_[iu]8_to_[iu]8": "vpaddb",
    "add_f32_f32_to_f32": "vaddps",
    "multiply_c64_c64_to_c64": "vmulps",
    "less_f64_f64_to_bool": r"vcmp\w*pd",
    "exp_f32_to_f32": r"vfmadd\d+ps",
    "exp_f64_to_f64": r"vfmadd\d+pd",
    "log_f32_to_f32": r"vfmadd\d+ps",
    "log_f64_to_f64": r"vfmadd\d+pd",
    "sin_f64_to_f64": r"vfmadd\d+pd",
    # Only its rare branch shifts each element by a count of its own.
    "tan_f32_to_f32": "vpsllvd",
    # It reads its tables from registers.
    "power_f32_f32_to_f32": r"vperm(t2|i2)?(d|ps)",
    "power_f64_f64_to_f64": "vdivpd",
    "arcsin_f32_to_f32": r"vfmadd\d+ps",
    "arctan2_f64_f64_to_f64": r"vfmadd\d+pd",
    "exp_c128_to_c128": r"vfmadd\d+pd",
    "logistic_33_f32_to_f32": "vmulps",
    "logistic_f64_u32_to_f64": "vmulpd",
    "kepler_f64_f64_to_f64": "vdivpd",
    "mandelbrot_f32_f32_u32_to_u32": "vmulps",
    "mandelbrot_f64_f64_u32_to_u32": "vmulpd",
}

# Only this mangling keeps the kernel's type in a generic function's name.
MANGLING = "-Csymbol-mangling-version=v0"

# With the front that makes bare tables, these kernels need none of the benchmarks' dependencies.
LOOPS = f"""
    use ufunc_kernel::ufunc;
    #[path = "{ROOT}/benches/src/loops/kernels.rs"]
    pub mod kernels;
"""


def build_loops(target: Path) -> Path:
    """Compiles the benchmarks' loops against the `ufunc-kernel` in `target`."""
    library = target / "libloops.rlib"
    options = ["--edition=2024", "--crate-type=lib", "-Copt-level=3", MANGLING, "-o", str(library)]
    kernel = [f"--extern=ufunc_kernel={target}/libufunc_kernel.rlib", f"-L{target}/deps"]
    subprocess.run(["rustc", *options, *kernel, "-"], input=LOOPS, text=True, check=True)
    return library


def disassemble() -> dict[str, str]:
    """The release code of each function, by its name."""
    # The operators' kernels are in `ufunc-kernel`, and the others in the catalog.
    build, target = "cargo rustc --quiet --release -p {} -- " + MANGLING, ROOT / "target/release"
    subprocess.run(build.format("ufunc-kernel").split(), cwd=ROOT, check=True)
    loops = build_loops(target)
    catalog = f"ufuncs --no-default-features --features {FAMILIES}"
    subprocess.run(build.format(catalog).split(), cwd=ROOT, check=True)
    libraries = [target / "libufunc_kernel.rlib", target / "libufuncs.rlib", loops]
    dump = ["objdump", "--disassemble", "--demangle", *map(str, libraries)]
    text = subprocess.run(dump, capture_output=True, text=True, check=False).stdout
    return dict(re.findall(r"^[0-9a-f]+ <(.*)>:\n((?:.+\n)*)", text, re.MULTILINE))


def code_of(functions: dict[str, str], kernel: str, kinds: str, level: str) -> str:
    """The code of a kernel's loops of some kinds, which `levels.rs` numbers."""
    name = re.compile(rf"::Kernel_{kernel} as .*Levels<{kinds}.*::{level}\b")
    return "".join(body for symbol, body in functions.items() if name.search(symbol))


def main() -> None:
    """Fails if any kernel lacks its instruction at either level."""
    functions = disassemble()
    scalar = []
    for kernel, instruction in KERNELS.items():
        for level, register in REGISTERS.items():
            kinds = [code_of(functions, kernel, kind, level) for kind in ("[56]", "0")]
            # A kernel that goes in batches leaves only the odd elements to its plain loop.
            code = kinds[0] or kinds[1]
            if not re.search(rf"\b{instruction}\s.*%{register}", code):
                scalar.append(f"{kernel} at {level}" + ("" if code else " (not found)"))
    if scalar:
        sys.exit("not vectorised: " + ", ".join(scalar))
    print(f"{len(KERNELS)} kernels are vectorised at both levels")


if __name__ == "__main__":
    main()
