; An array of matrices that is indexed at run time keeps two cells of each, not 64.
; RUN: run --grid 32 --threadgroup 32 --buffer out=f32:0*64 --print out:f32
; CHECK: 32 32 32 ... 32
; RUN: translate
; CHECK: OpTypeArray %float %uint_8
; CHECK-NOT: OpTypeArray %float %uint_256
; RUN: translate --simd-width 8
; REFUSED: matrices in a SIMD-group of 8 lanes

define void @k(ptr addrspace(1) %out, i32 %group) {
  %array = alloca [4 x <64 x float>]
  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 1024, i1 false)
  %twos = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float 2.0)
  %index = and i32 %group, 3
  %own = getelementptr <64 x float>, ptr %array, i32 %index
  store <64 x float> %twos, ptr %own
  %last = getelementptr <64 x float>, ptr %array, i32 3
  %a = load <64 x float>, ptr %array
  %c = load <64 x float>, ptr %last
  %d = call <64 x float> @air.simdgroup_matrix_8x8_multiply_accumulate.v64f32.v64f32.v64f32.v64f32(<64 x float> %a, <64 x float> %a, <64 x float> %c)
  call void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float> %d, ptr addrspace(1) %out, i64 8, <2 x i64> zeroinitializer, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float)
declare <64 x float> @air.simdgroup_matrix_8x8_multiply_accumulate.v64f32.v64f32.v64f32.v64f32(<64 x float>, <64 x float>, <64 x float>)
declare void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float>, ptr addrspace(1), i64, <2 x i64>, i1)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.simdgroup_index_in_threadgroup"}
