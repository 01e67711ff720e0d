; The left factor comes from threadgroup memory, so each lane loads its whole row from there.
; A matrix of twos times one of threes has 8 * 2 * 3 in each cell.
; RUN: run --grid 32 --threadgroup 32 --buffer data=f32:0*64 --print data:f32
; CHECK: 48 48 48 ... 48

@tile = internal addrspace(3) global [64 x float] undef

define void @k(ptr addrspace(1) %data) {
  %twos = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float 2.0)
  %threes = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float 3.0)
  %zeros = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float 0.0)
  call void @air.simdgroup_matrix_8x8_store.v64f32.p3f32(<64 x float> %twos, ptr addrspace(3) @tile, i64 8, <2 x i64> zeroinitializer, i1 false)
  call void @air.wg.barrier(i32 2, i32 1)
  %left = call <64 x float> @air.simdgroup_matrix_8x8_load.v64f32.p3f32(ptr addrspace(3) @tile, i64 8, <2 x i64> zeroinitializer, i1 false)
  %product = call <64 x float> @air.simdgroup_matrix_8x8_multiply_accumulate.v64f32.v64f32.v64f32.v64f32(<64 x float> %left, <64 x float> %threes, <64 x float> %zeros)
  call void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float> %product, ptr addrspace(1) %data, i64 8, <2 x i64> zeroinitializer, i1 false)
  ret void
}

declare <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float)
declare <64 x float> @air.simdgroup_matrix_8x8_load.v64f32.p3f32(ptr addrspace(3), i64, <2 x i64>, i1)
declare <64 x float> @air.simdgroup_matrix_8x8_multiply_accumulate.v64f32.v64f32.v64f32.v64f32(<64 x float>, <64 x float>, <64 x float>)
declare void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float>, ptr addrspace(1), i64, <2 x i64>, i1)
declare void @air.simdgroup_matrix_8x8_store.v64f32.p3f32(<64 x float>, ptr addrspace(3), i64, <2 x i64>, i1)
declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: fetch factors
; Input:
;   b0:
;     %v4: ptr addrspace(3) = object1(tile)
;     %v0: ptr addrspace(1) = object0(data)
;     %v15: i32 = Thread(IndexIn(Simdgroup))
;     %v16: i32 = lshr %v15, 1
;     %v17: i32 = and %v16, 3
;     %v18: i32 = lshr %v15, 2
;     %v19: i32 = and %v18, 4
;     %v20: i32 = or %v17, %v19
;     %v21: i32 = shl %v15, 1
;     %v22: i32 = and %v21, 2
;     %v24: i32 = and %v16, 4
;     %v25: i32 = or %v22, %v24
;     %v26: i64 = zext %v20
;     %v27: i64 = zext %v25
;     %v28: i64 = mul %v26, 8
;     %v29: i64 = add %v28, %v27
;     %v30: ptr addrspace(3) = offset(4) %v4, %v29
;     store(align 4) %v30, 2.0
;     %v48: ptr addrspace(3) = offset(1) %v30, 4
;     store(align 4) %v48, 2.0
;     ThreadgroupBarrier 2, 1
;     %v66: float = load(align 4) %v30
;     %v84: float = load(align 4) %v48
;     %v86: <2 x float> = construct %v66, %v84
;     %v87: <2 x float> = Matrix(MultiplyCells) %v86, <float 3.0, float 3.0>, zeroinitializer
;     %v88: float = extractelement %v87, 0
;     %v89: float = extractelement %v87, 1
;     %v106: ptr addrspace(1) = offset(4) %v0, %v29
;     store(align 4) %v106, %v88
;     %v124: ptr addrspace(1) = offset(1) %v106, 4
;     store(align 4) %v124, %v89
;     return
; Output:
;   b0:
;     %v4: ptr addrspace(3) = object1(tile)
;     %v0: ptr addrspace(1) = object0(data)
;     %v15: i32 = Thread(IndexIn(Simdgroup))
;     %v16: i32 = lshr %v15, 1
;     %v17: i32 = and %v16, 3
;     %v18: i32 = lshr %v15, 2
;     %v19: i32 = and %v18, 4
;     %v20: i32 = or %v17, %v19
;     %v21: i32 = shl %v15, 1
;     %v22: i32 = and %v21, 2
;     %v24: i32 = and %v16, 4
;     %v25: i32 = or %v22, %v24
;     %v26: i64 = zext %v20
;     %v27: i64 = zext %v25
;     %v28: i64 = mul %v26, 8
;     %v29: i64 = add %v28, %v27
;     %v30: ptr addrspace(3) = offset(4) %v4, %v29
;     store(align 4) %v30, 2.0
;     %v48: ptr addrspace(3) = offset(1) %v30, 4
;     store(align 4) %v48, 2.0
;     ThreadgroupBarrier 2, 1
;     %v128: ptr addrspace(3) = offset(4) %v4, %v28
;     %v129: float = load(align 4) %v128
;     %v132: i64 = add %v28, 2
;     %v133: ptr addrspace(3) = offset(4) %v4, %v132
;     %v134: float = load(align 4) %v133
;     %v137: i64 = add %v28, 4
;     %v138: ptr addrspace(3) = offset(4) %v4, %v137
;     %v139: float = load(align 4) %v138
;     %v142: i64 = add %v28, 6
;     %v143: ptr addrspace(3) = offset(4) %v4, %v142
;     %v144: float = load(align 4) %v143
;     %v148: ptr addrspace(3) = offset(1) %v128, 4
;     %v149: float = load(align 4) %v148
;     %v154: ptr addrspace(3) = offset(1) %v133, 4
;     %v155: float = load(align 4) %v154
;     %v160: ptr addrspace(3) = offset(1) %v138, 4
;     %v161: float = load(align 4) %v160
;     %v166: ptr addrspace(3) = offset(1) %v143, 4
;     %v167: float = load(align 4) %v166
;     %v168: <2 x float> = construct %v129, %v149
;     %v169: <2 x float> = construct %v134, %v155
;     %v170: <2 x float> = construct %v139, %v161
;     %v171: <2 x float> = construct %v144, %v167
;     %v172: <2 x float> = Matrix(MultiplyCells) %v168, %v169, %v170, %v171, <float 3.0, float 3.0>, zeroinitializer
;     %v88: float = extractelement %v172, 0
;     %v89: float = extractelement %v172, 1
;     %v106: ptr addrspace(1) = offset(4) %v0, %v29
;     store(align 4) %v106, %v88
;     %v124: ptr addrspace(1) = offset(1) %v106, 4
;     store(align 4) %v124, %v89
;     return
