"""Native code: LLVM IR with SIMD lanes, and the engine that runs it."""
