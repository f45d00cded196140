"""The functions whose meaning LLVM 14 to 22 assume from their names. TargetLibraryInfo lists most."""

import re
from itertools import product


def _combined(*choices: str) -> set[str]:
    """Every way to join one word of each list. A dash is the empty word."""
    return {"".join(words).replace("-", "") for words in product(*map(str.split, choices))}


FINITE_MATH = "acos acosh asin atan2 atanh cosh exp exp10 exp2 log log10 log2 pow sinh sqrt"
_MATH = f"""{FINITE_MATH} asinh atan cabs cbrt ceil copysign cos erf expm1 fabs fdim floor fmax fmaximum_num
    fmin fminimum_num fmod frexp hypot ilogb ldexp log1p logb modf nan nearbyint nextafter nexttoward
    remainder remquo rint round roundeven scalbln scalbn sin sincos tan tanh tgamma trunc"""
_CHECKED = """memccpy memcpy memmove mempcpy memset snprintf sprintf stpcpy stpncpy strcat strcpy strlcat
    strlcpy strlen strncat strncpy vsnprintf vsprintf"""
_STRINGS = """bcmp bcopy bzero memchr memcmp memrchr memset_pattern4 memset_pattern8 memset_pattern16
    strcasecmp strchr strcmp strcoll strcspn strdup strncasecmp strncmp strndup strnlen strpbrk strrchr strspn
    strstr strtok strtok_r strxfrm wcslen __strdup __strndup __strtok_r"""
_NUMBERS = """abs labs llabs atof atoi atol atoll strtod strtof strtol strtold strtoll strtoul strtoull
    htonl htons ntohl ntohs isascii isdigit toascii qsort"""
_HEAP = """aligned_alloc memalign posix_memalign pvalloc reallocarray reallocf valloc
    __kmpc_alloc_shared __kmpc_free_shared"""
_STREAMS = """_IO_getc _IO_putc __isoc99_scanf __isoc99_sscanf clearerr fclose fdopen feof ferror fflush
    fgetpos fileno flockfile fseek fsetpos ftell ftrylockfile funlockfile gets perror puts rewind setbuf
    setvbuf ungetc"""
_SYSTEM = """access chmod chown closedir ctermid execl execle execlp execv execvP execve execvp execvpe fork
    getenv getitimer getlogin_r getpwnam gettimeofday lchown mkdir mktime opendir pclose popen pread pwrite
    read readlink realpath remove rename rmdir setitimer system times uname unlink unsetenv utime utimes
    write"""
_RUNTIME = """_Exit abort atexit exit _ZSt9terminatev __atomic_load __atomic_store __cxa_atexit __cxa_throw
    __cxa_guard_abort __cxa_guard_acquire __cxa_guard_release __nvvm_reflect"""

_NAMES = frozenset[str]().union(
    _combined(_MATH, "- f l"),
    _combined("__", FINITE_MATH, "- f l", "_finite"),
    _combined("__cospi __sinpi", "- f"),
    _combined("__sincospi", "- f", "_stret"),
    _combined("ffs fls", "- l ll"),
    _combined("__", _CHECKED, "_chk"),
    _combined("- vec_", "calloc free malloc realloc"),
    _combined("- v", "- f s", "printf scanf"),
    _combined("- f s", "iprintf"),
    _combined("__small_", "- f s", "printf"),
    _combined("fgetc fgets fputc fputs fread fwrite getc getchar putc putchar", "- _unlocked"),
    _combined("fopen fseeko fstat fstatvfs ftello lstat open stat statvfs tmpfile", "- 64"),
    _combined("__size_returning_new", "- _aligned", "- _hot_cold"),
    *map(str.split, (_CHECKED, _STRINGS, _NUMBERS, _HEAP, _STREAMS, _SYSTEM, _RUNTIME)),
)
# Operators new and delete, as the Itanium ABI and Microsoft mangle them.
_OPERATORS = re.compile(
    r"(_Zn[wa][jm]|_Zd[la]Pv[jm]?)(St11align_val_t)?(RKSt9nothrow_t)?(12__hot_cold_t)?|\?\?(2|3|_U|_V)@YA.*@Z"
)
# The runtimes of OpenMP, Objective-C and LLVM's own profiling, which passes know.
_RUNTIME_PREFIXES = ("__kmpc_", "__tgt_", "omp_", "objc_", "__llvm_")


def is_known_to_llvm(name: str) -> bool:
    return name in _NAMES or name.startswith(_RUNTIME_PREFIXES) or bool(_OPERATORS.fullmatch(name))


def is_of_standard_cxx(name: str) -> bool:
    """Whether it is mangled as a part of namespace std. Such functions share their objects' layouts."""
    return bool(re.match(r"_Z(T[ISTV])?N?K?S[tabiosd]", name))
