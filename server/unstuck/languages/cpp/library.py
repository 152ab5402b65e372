"""The C++ library names that learners use, and the headers that declare them in g++ 12."""

from collections.abc import Set
from functools import cache

from unstuck.languages.c import library as c_library
from unstuck.languages.c.library import UMBRELLA_HEADER, invert_name_table

_TYPES = {
    "iostream": "istream ostream ios ios_base",
    "string": "string",
    "fstream": "ifstream ofstream fstream",
    "sstream": "stringstream istringstream ostringstream",
    "stdexcept": "runtime_error logic_error invalid_argument out_of_range",
    "exception": "exception",
    "random": "mt19937 mt19937_64 random_device default_random_engine",
}
_TEMPLATES = {
    **{name: name for name in "vector array deque list stack bitset optional complex".split()},
    **{name: name for name in ("unordered_map", "unordered_set", "tuple")},
    "map": "map multimap",
    "set": "set multiset",
    "queue": "queue priority_queue",
    "utility": "pair",
    "limits": "numeric_limits",
    "memory": "unique_ptr shared_ptr make_unique make_shared",
    "functional": "function greater less",
    "random": "uniform_int_distribution uniform_real_distribution",
}
_OBJECTS = {
    "iostream": "cout cin cerr clog endl flush fixed scientific boolalpha showpoint left right hex"
}
_FUNCTIONS = {
    "string": "getline to_string stoi stol stoll stoul stoull stof stod stold",
    "iomanip": "setw setprecision setfill setiosflags",
    "algorithm": "min max sort stable_sort reverse find find_if count count_if fill copy unique "
    "lower_bound upper_bound binary_search max_element min_element next_permutation replace "
    "remove_if transform for_each all_of any_of none_of rotate shuffle __gcd "
    "prev_permutation nth_element partial_sort minmax_element random_shuffle is_sorted "
    "equal_range make_heap push_heap pop_heap set_union set_intersection set_difference clamp",
    "numeric": "accumulate iota gcd lcm partial_sum inner_product",
    "iterator": "back_inserter",
    "utility": "swap move make_pair",
    "tuple": "make_tuple tie",
}


TYPES, TEMPLATES, OBJECTS, FUNCTIONS = map(
    invert_name_table, (_TYPES, _TEMPLATES, _OBJECTS, _FUNCTIONS)
)
STD_NAME_HEADERS = TYPES | TEMPLATES | OBJECTS | FUNCTIONS
"""The header of each name that needs `std::`."""

_C_STEMS = "stdio stdlib string math ctype limits float time stdint assert errno".split()
CPP_HEADER_NAMES = {f"{stem}.h": f"c{stem}" for stem in _C_STEMS}

VERIFIED_HEADERS = frozenset(
    "iostream istream ostream string string_view vector array deque list map set unordered_map "
    "unordered_set queue stack bitset algorithm numeric functional iterator utility tuple limits "
    "memory iomanip fstream sstream stdexcept exception random chrono optional "
    "complex cstdarg cstddef memory.h".split()
) | {*CPP_HEADER_NAMES.values()}
"""The headers whose transitive includes in g++ 12 are recorded in `TRANSITIVE_NAMES`."""

_STRING_PROVIDERS = (
    "string bitset complex fstream iomanip iostream istream iterator ostream random sstream "
    "stdexcept"
)
_CONTAINERS = "vector deque list map set unordered_map unordered_set queue stack"
TRANSITIVE_NAMES = {
    f"cstdio {_STRING_PROVIDERS}": "printf scanf puts getchar putchar sprintf sscanf freopen fgets",
    f"memory string_view {_STRING_PROVIDERS}": "string",
    _STRING_PROVIDERS: "to_string stoi stol stoll stod left right fixed",
    f"cctype {_STRING_PROVIDERS}": "isdigit isalpha isalnum isupper islower toupper tolower",
    f"cstdlib algorithm cmath functional {_STRING_PROVIDERS}": "abs llabs rand srand atoi exit "
    "malloc calloc system qsort labs RAND_MAX",
    f"{_CONTAINERS} functional memory numeric string_view {_STRING_PROVIDERS}": "greater less",
    "deque queue stack": "deque",
    "queue": "queue priority_queue",
    "unordered_map functional": "unordered_map",
    "functional": "function",
    "algorithm functional": "sort stable_sort reverse find_if count count_if unique upper_bound "
    "max_element min_element remove_if replace transform for_each search rotate merge "
    "binary_search next_permutation prev_permutation nth_element",
    "numeric random": "accumulate iota gcd lcm",
    "vector functional queue random": "vector",
    "array functional map memory tuple unordered_map unordered_set": "array",
    "tuple functional map memory unordered_map unordered_set": "tie make_tuple apply ignore",
    "limits chrono cmath complex random": "numeric_limits",
    "ratio chrono": "ratio milli kilo",
    "memory": "unique_ptr shared_ptr make_unique make_shared align",
    "iomanip": "setw setprecision setfill",
    "utility": "exchange",
    **{name: name for name in ("map", "set", "list", "stack", "bitset", "optional")},
    "cmath complex random": "sqrt cbrt pow exp log log2 log10 floor ceil round trunc fabs fmod "
    "hypot sin cos tan asin acos atan atan2 remainder nan gamma beta y0 y1 yn j0 j1 jn "
    "M_PI INFINITY",
    "cstring memory.h": "strlen strcpy strncpy strcat strcmp strncmp strchr strstr strtok memset "
    "memcpy index",
    "climits": "INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN UINT_MAX ULLONG_MAX",
    "ctime chrono complex fstream iomanip iostream istream iterator memory ostream sstream": (
        "time clock"
    ),
}
"""The only headers that declare these names in g++; libc++ also leaks them through others."""


@cache
def get_header_index() -> dict[str, str]:
    """Returns the header of each name, including those of the C library, as in `cstdio`."""
    return {
        name: CPP_HEADER_NAMES.get(header, header)
        for name, header in c_library.get_header_index().items()
        if header != "stdbool.h"
    } | STD_NAME_HEADERS


def get_cpp_header_names(headers: Set[str]) -> set[str]:
    return {CPP_HEADER_NAMES.get(header, header) for header in headers}


def get_transitive_names(headers: Set[str]) -> set[str]:
    """Returns the names that libc++ may declare through `headers`, although g++ does not."""
    if UMBRELLA_HEADER in headers:
        return set()
    included = get_cpp_header_names(headers)
    # Other headers of g++ declare only an overload of `find` for stream iterators.
    return ({"find"} if included.isdisjoint(("algorithm", "functional")) else set()) | {
        name
        for providers, names in TRANSITIVE_NAMES.items()
        if included.isdisjoint(providers.split())
        for name in names.split()
    }
