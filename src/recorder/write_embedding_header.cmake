# Writes `header`, which names `library` for .incbin. It holds the library's hash, because a compiler cache sees changes in
# headers, and none in the files that the assembler includes.
file(SHA256 ${library} hash)
file(WRITE ${header} "#define GPUCORE_RECORDER_PATH \"${library}\"\n#define GPUCORE_RECORDER_HASH \"${hash}\"\n")
