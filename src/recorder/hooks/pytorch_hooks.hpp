// PyTorch's tensors, which its caching allocator carves out of the driver's allocations.
#pragma once

namespace gpucore::recorder {

/// Starts to observe the sizes that are requested of PyTorch's CUDA allocator, if that is loaded. Idempotent.
void intercept_pytorch_allocator();

}  // namespace gpucore::recorder
