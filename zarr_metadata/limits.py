"""Every limit of a read. Past one, a reader gives a `limit_exceeded` problem."""

DOCUMENT_BYTES = 256 * 2**20
HTTP_BODY_BYTES = 16 * 2**20
JSON_VALUES = 10_000_000  # with keys; parsed, each takes up to about 100 bytes
JSON_DEPTH = 200  # also the parser's own, which cannot be changed
DECLARATION_DEPTH = 32
LIST_LENGTH = 1024  # dimensions of an array; codecs in one list
SCALAR_PAIRS = 1_000_000  # in the `scalar_map` of one `cast_value` codec
EXTRA_FIELDS = 100_000  # members of one v3 node
# A declaration that lies n levels inside others counts n times, since its location is that long.
DECLARATIONS = 100_000  # in one array
# These two are for one document of consolidated metadata, with any that its entries hold.
ENTRIES = 250_000
ENTRY_PARTS = 1_000_000  # the declarations and problems of all its nodes
INTEGER_DIGITS = 4300  # also the parser's own
NAME_DIGITS = 19
PROBLEMS = 1000
STORE_DEPTH = 64  # levels of folders in a store
# All the compressed metadata of one store may inflate to this, plus a multiple of its own size.
INFLATED_BYTES = 32 * 2**20
INFLATION_RATIO = 20

# Not a limit on input: the most memory that one context spends on what it has read before.
CACHE_BYTES = 64 * 2**20
