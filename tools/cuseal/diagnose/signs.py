"""The messages that name a symbol, a library or an error, which code must then judge.

Each pattern starts with literal text and repeats within bounds, so a search takes linear time.
"""

import functools
import re

# The same message from bfd, gold, lld, mold and the loader, and in binutils' translations.
_UNDEFINED = """
undefined reference to ?(?:symbol )?%|undefined (?:hidden )?symbol: %|efinierter Verweis auf %|
référence indéfinie vers %|référence à % non définie|referencia a % sin definir|
referencia sin definir al %|riferimento non definito a %|referência não definida para %|
referință nedefinită la %|udefineret reference til %|odefinierad referens till %|
määrittelemätön viite kohteeseen %|niezdefiniowane odwołanie do %|tagairt do % gan sainmhíniú|
referensi ke % tidak terdefinisi|referensi tidak terdefinisi ke %|tham chiếu đến % chưa xác định|
tham chiếu chưa định nghĩa đến %|ённая ссылка на %|невизначене посилання (?:на )?%|
неопределена отпратка към %|недефинисана упута ка %|对%未定义的引用|未定義的?參考到 %|
未定义的?引用 ?%|`%ye tanımsız başvuru|`% に対する定義されていない|'% への未定義の参照
"""  # noqa: RUF001
_OPENING = r"""[`'" *]{0,5}(?![`'" *])"""
_SYMBOL = (
    r"""((?:operator |(?:vtable|typeinfo|VTT) for |virtual thunk to |non-virtual )?"""
    # A template's name comes after its return type.
    r"""[\w.$@:<>\[\]]{1,300}(?:\([^\n'"`]{0,400}\)"""
    r"""|[ *&][\w *&]{1,200}(?:::[\w *&]{1,200}){0,20}<)?"""
    r"""(?:(?:@|, version )[\w.@]{1,40})?)[`'" *]{0,5}?"""
)
# Each form with a word of it, which is quicker to look for.
UNDEFINED = {
    form: max(re.split(r"[ %`']|\(.*?\)\??|.\?", form), key=len)
    for form in _UNDEFINED.replace("\n", "").split("|")
}


@functools.cache
def undefined_symbol(form: str, start: str = "") -> re.Pattern[str]:
    """A form of UNDEFINED, for the symbols that match `start`."""
    return re.compile(form.replace("%", f"{_OPENING}(?={start}){_SYMBOL}"), re.ASCII)


MISSING_LIBRARY = [
    # "cannot find -lNAME", in any language.
    re.compile(r"ld(?:\.\w{1,5})? ?: (?:error: )?[^\n/:.-]{0,40}-l([\w+.-]{1,80})"),
    re.compile(r"cannot find /[^\s:]{0,300}/lib([\w+-]{1,80})\.(?:so|a)\b"),
    re.compile(r"No rule to make target .?/[^\s:]{0,300}/lib((?:cu|nv)[\w+-]{1,80})\.(?:so|a)\b"),
    re.compile(r'to dynamically load the "(\w{1,80})" shared library'),
    re.compile(r"library not found: ([\w+.-]{1,80})"),
    re.compile(r"could not find native static library `?([\w+.-]{1,80})"),
    re.compile(r"warning: lib([\w+.-]{1,80}), needed by [^\n]{1,300} not found"),
]
UNOPENED_LIBRARY = re.compile(r"\.so[.\d]{0,20}: cannot open shared object file")
BUILT_LIBRARY = re.compile(r" (?:-o|library|rcs?) (?:\S{0,300}/)?lib([\w+-]{1,80})\.(?:so|a)\b")
END_OF_LINK = re.compile(r"ld returned \d|linker command failed")
# lld and mold have "error" where the loader has a file.
UNLOADED_FILE = re.compile(r"([^\s/]{1,200})(?<!error)(?<!warning): undefined symbol: ")
# MSVC's, in any language.
UNRESOLVED_EXTERNAL = re.compile(
    r'LNK20(?:01|19)\b[^\n]{1,80}?[ "](?:__imp_)?(_{0,3}(?:cu|nv|nccl|fatbin)\w{1,200})'
)

_CODE = (
    r"(?:[A-Z]\w{0,30})?(?:\(\))?:? (?:(?i:runtime|driver|api|call|kernel|launch|init) )?"
    r"(?i:error|failure|failed|returned)(?: with)?(?: error)?"
    r"(?: code)?[ :=(#]{1,3}(\d{1,3}\b(?![./:]\d)|initialization)"
)
_FAILURE = ("error", "fail", "returned")
# Each with words of which it needs one.
ERROR_CODES = [
    (["cudaError"], re.compile(r"cudaError(\w{1,40})")),
    (["CUDA_ERROR_"], re.compile(r"CUDA_ERROR_(\w{1,40})")),
    *((_FAILURE, re.compile(name + _CODE)) for name in ("cuda", "CUDA", "Cuda")),
    (["error"], re.compile(r"CUDA: (initialization) error")),
    (
        ["cuInit"],
        re.compile(r"cuInit(?::|\(0\) failed:) (?:UNKNOWN ERROR \(|CUDA error )(\d{1,3})\b"),
    ),
]
# A traceback's or a script's line that would report a failure, and has not.
QUOTED_SOURCE = re.compile(r"^(?:\d+ +)?(?:if |elif |except |print\(|\+ echo )|message\(FATAL")
# A compiler's excerpt, a diff or the name of a test, in which an error's name is no error.
SOURCE_CODE = re.compile(
    r"^\d+ \||\b(case|return|warning:) |[=!]= ?(cuda|CUDA)|\[ +(RUN|OK) +\]|\.\.\. ok|PASSED|Passed"
)

# In order of precedence, since Cargo may run CMake, and CMake make.
BUILD_SYSTEMS = {
    "cargo": ("error: linking with", "could not compile `", "cargo:rustc-", "   Compiling "),
    "cmake": ("CMakeFiles/", "CMake Error", "] Linking C"),
    "make": ("make: ", "make["),
}
MENTIONS_OF_CUDA = ("cuda", "CUDA", "nvcc", "tmpxft_", ".cu:", ".cu ", ".cu.o", ".cu\n")
