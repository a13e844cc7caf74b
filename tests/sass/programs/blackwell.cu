// The instructions that only sm_100a or sm_120a has, for scripts/check-decoder. It is compiled, never run.
#define PTX(text) \
  asm volatile("{" PRELUDE text "}" ::"r"(shared), "l"(global), "r"(value), "l"(descriptor) : "memory")
#define PRELUDE                                                                                             \
  ".reg .b32 r<16>; .reg .b16 h<4>; .reg .b8 b<4>; .reg .pred p; .reg .b64 d<2>; setp.ne.u32 p, %2, 0;"     \
  "cvt.u16.u32 h0, %2; ld.volatile.global.v4.b32 {r0, r1, r2, r3}, [%1]; ld.volatile.global.v4.b32 {r4, r5, r6, r7}, [%1];"
#define KEEP "st.volatile.global.v4.b32 [%1], {r0, r1, r2, r3};"
#define KERNEL(name) \
  extern "C" __global__ void name(unsigned shared, void* global, unsigned value, unsigned long long descriptor)

#define TENSOR_LOAD(dimensions, mode, coordinates, suffix, extra)                                       \
  PTX("cp.async.bulk.tensor." dimensions ".shared::cluster.global" mode ".mbarrier::complete_tx::bytes" \
      suffix " [%0], [%1, {" coordinates "}], [%0+64]" extra ";")
#define FIVE "%2, %0, %2, %0, %2"

#if __CUDA_ARCH__ < 1200

#define MMA(group, kind) PTX("tcgen05.mma.cta_group::" group ".kind::" kind " [%0], %3, %1, %2, p;")
#define MMA_FORMS(group)                                                                                         \
  MMA(group, "f16");                                                                                             \
  MMA(group, "tf32");                                                                                            \
  MMA(group, "f8f6f4");                                                                                          \
  MMA(group, "i8");                                                                                              \
  PTX("tcgen05.mma.cta_group::" group ".kind::f16 [%0], [%2], %1, %2, p;");                                      \
  PTX("tcgen05.mma.cta_group::" group ".kind::f16 [%0], %3, %1, %2, p, 3;");                                     \
  PTX("tcgen05.mma.cta_group::" group ".kind::f16.collector::a::fill [%0], %3, %1, %2, p;");                     \
  PTX("tcgen05.mma.cta_group::" group ".kind::f16.collector::a::use [%0], %3, %1, %2, p;");                      \
  PTX("tcgen05.mma.sp.cta_group::" group ".kind::f16 [%0], %3, %1, [%2], %2, p;");                               \
  PTX("tcgen05.mma.cta_group::" group ".kind::mxf8f6f4.block_scale [%0], %3, %1, %2, [%0], [%2], p;");           \
  PTX("tcgen05.mma.cta_group::" group ".kind::mxf8f6f4.block_scale [%0], [%2], %1, %2, [%0], [%2], p;");         \
  PTX("tcgen05.mma.cta_group::" group ".kind::mxf4.block_scale [%0], %3, %1, %2, [%0], [%2], p;");               \
  PTX("tcgen05.mma.cta_group::" group ".kind::mxf4nvf4.block_scale.scale_vec::4X [%0], %3, %1, %2, [%0], [%2], p;")
#define MANAGEMENT(group)                                                                                     \
  PTX("tcgen05.alloc.cta_group::" group ".sync.aligned.shared::cta.b32 [%0], %2;");                           \
  PTX("tcgen05.relinquish_alloc_permit.cta_group::" group ".sync.aligned;");                                  \
  PTX("tcgen05.cp.cta_group::" group ".128x256b [%0], %3;");                                                  \
  PTX("tcgen05.cp.cta_group::" group ".32x128b.warpx4 [%0], %3;");                                            \
  PTX("tcgen05.cp.cta_group::" group ".64x128b.warpx2::02_13.b8x16.b4x16_p64 [%0], %3;");                     \
  PTX("tcgen05.shift.cta_group::" group ".down [%0];");                                                       \
  PTX("tcgen05.commit.cta_group::" group ".mbarrier::arrive::one.shared::cluster.b64 [%0];");                 \
  PTX("tcgen05.commit.cta_group::" group ".mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [%0], h0;"); \
  PTX("tcgen05.dealloc.cta_group::" group ".sync.aligned.b32 %0, %2;")

KERNEL(use_one_block) {
  MANAGEMENT("1");
  MMA_FORMS("1");
  PTX("tcgen05.mma.ws.cta_group::1.kind::f16.collector::b2::fill [%0], %3, %1, %2, p;");
}

KERNEL(use_block_pair) {
  MANAGEMENT("2");
  MMA_FORMS("2");
  TENSOR_LOAD("2d", "", "%2, %0", ".cta_group::2", "");
  TENSOR_LOAD("3d", "", "%2, %0, %2", ".multicast::cluster.cta_group::2.L2::cache_hint", ", h0, %3");
  TENSOR_LOAD("2d", ".tile::gather4", FIVE, ".cta_group::2", "");
  TENSOR_LOAD("3d", ".im2col", "%2, %0, %2", ".cta_group::2", ", {h0}");
}

#define TRANSFER(shape, registers, offset)                                                                      \
  PTX("tcgen05.ld.sync.aligned." shape ".b32 {" registers "}, [%0]" offset "; tcgen05.wait::ld.sync.aligned;" KEEP); \
  PTX("tcgen05.st.sync.aligned." shape ".b32 [%0]" offset ", {" registers "}; tcgen05.wait::st.sync.aligned;")

KERNEL(transfer_tensor_memory) {
  TRANSFER("32x32b.x1", "r0", "");
  TRANSFER("32x32b.x4", "r0, r1, r2, r3", "");
  TRANSFER("16x64b.x2", "r0, r1", "");
  TRANSFER("16x128b.x2", "r0, r1, r2, r3", "");
  TRANSFER("16x256b.x1", "r0, r1, r2, r3", "");
  TRANSFER("16x32bx2.x2", "r0, r1", ", 8");
  PTX("tcgen05.ld.sync.aligned.32x32b.x2.pack::16b.b32 {r0, r1}, [%0];" KEEP);
  PTX("tcgen05.st.sync.aligned.32x32b.x2.unpack::16b.b32 [%0], {r0, r1};");
  PTX("tcgen05.fence::before_thread_sync; bar.sync 0; tcgen05.fence::after_thread_sync;");
}

KERNEL(copy_tensors_between_blocks) {
  TENSOR_LOAD("2d", ".tile::gather4", FIVE, "", "");
  TENSOR_LOAD("2d", ".tile::gather4", FIVE, ".multicast::cluster", ", h0");
  TENSOR_LOAD("3d", ".im2col::w", "%2, %0, %2", "", ", {h0, h0}");
  TENSOR_LOAD("3d", ".im2col::w::128", "%2, %0, %2", "", ", {h0, h0}");
  PTX("cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group [%1, {" FIVE "}], [%0];");
  PTX("cp.async.bulk.prefetch.tensor.2d.L2.global.tile::gather4 [%1, {" FIVE "}];");
  PTX("mov.b64 d0, {r0, r1}; mov.b64 d1, {r2, r3}; add.f32x2 d0, d0, d1; mul.f32x2 d1, d0, d0; mov.b64 {r0, r1}, d1;" KEEP);
}

#else

#define WARP_MMA(text, scales) \
  PTX("mma.sync.aligned." text " {r0, r1, r2, r3}, {r4, r5, r6, r7}, {r4, r5}, {r0, r1, r2, r3}" scales ";" KEEP)

KERNEL(multiply_narrow_floats) {
  WARP_MMA("m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e3m2.f32", "");
  WARP_MMA("m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e2m1.f32.ue8m0", ", r6, {0, 0}, r7, {0, 0}");
  WARP_MMA("m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", ", r6, {0, 0}, r7, {0, 0}");
  WARP_MMA("m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3", ", r6, {0, 0}, r7, {0, 0}");
}

#endif

KERNEL(copy_and_convert) {
  PTX("cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.mbarrier::complete_tx::bytes [%0], [%1, {" FIVE "}], [%0+64];");
  PTX("cvt.rn.satfinite.e2m1x2.f32 b0, r0, r1; cvt.rn.f16x2.e2m1x2 r2, b0;" KEEP);
  PTX("cvt.rn.satfinite.e2m3x2.f32 h1, r0, r1; cvt.rn.f16x2.e3m2x2 r2, h1;" KEEP);
  PTX("cvt.rz.satfinite.ue8m0x2.f32 h1, r0, r1; cvt.rn.bf16x2.ue8m0x2 r2, h1;" KEEP);
  PTX("ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {r0, r1}, [%0];" KEEP);
  PTX("ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b4x16_p64 {r0, r1}, [%0];" KEEP);
  PTX("stmatrix.sync.aligned.m16n8.x2.trans.shared.b8 [%0], {r0, r1};");
  PTX("st.bulk.weak.shared::cta [%0], %3, 0;");
  PTX("clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [%0], [%0+64];");
}
