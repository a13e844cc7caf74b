// Stores each value that compiled code reads from the driver's part of constant bank 0.
// scripts/write-launch-samples compiles it into fixtures/sass/launch_constants.tsv.
struct Parameter {
  int words[4];
};

extern "C" __global__ void store_launch_constants(const __grid_constant__ Parameter parameter,
                                                  volatile unsigned long long* output) {
  output[0] = blockDim.x;
  output[1] = blockDim.y;
  output[2] = blockDim.z;
  output[3] = gridDim.x;
  output[4] = gridDim.y;
  output[5] = gridDim.z;
  output[6] = reinterpret_cast<unsigned long long>(&parameter.words[1]);
  output[7] = reinterpret_cast<unsigned long long>(__cvta_local_to_generic(16));
  output[8] = reinterpret_cast<unsigned long long>(__cvta_shared_to_generic(32));
}
