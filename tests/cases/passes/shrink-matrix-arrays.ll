; In an array of matrices, the step from one to the next shrinks from 256 bytes to a lane's 8.
; Each cell of the result is 8 * 2 * 2 + 2.
; RUN: run --grid 32 --threadgroup 32 --buffer data=f32:0*64 --print data:f32
; CHECK: 34 34 34 ... 34

define void @k(ptr addrspace(1) %data, i32 %group) {
  %array = alloca [4 x <64 x float>]
  %twos = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float 2.0)
  %own = getelementptr <64 x float>, ptr %array, i32 %group
  store <64 x float> %twos, ptr %own
  %first = load <64 x float>, ptr %array
  %sum = call <64 x float> @air.simdgroup_matrix_8x8_multiply_accumulate.v64f32.v64f32.v64f32.v64f32(<64 x float> %first, <64 x float> %first, <64 x float> %first)
  call void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float> %sum, ptr addrspace(1) %data, i64 8, <2 x i64> zeroinitializer, i1 false)
  ret void
}

declare <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float)
declare void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float>, ptr addrspace(1), i64, <2 x i64>, i1)
declare <64 x float> @air.simdgroup_matrix_8x8_multiply_accumulate.v64f32.v64f32.v64f32.v64f32(<64 x float>, <64 x float>, <64 x float>)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.simdgroup_index_in_threadgroup"}

; PASS: shrink matrix arrays
; Input:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v1: i32 = Thread(IndexOf(Simdgroup))
;     %v2: ptr = object1()
;     %v4: ptr = offset(256) %v2, %v1
;     store(align 256) %v4, 2.0
;     %v62: ptr = offset(1) %v4, 4
;     store(align 4) %v62, 2.0
;     %v64: float = load(align 256) %v2
;     %v65: ptr = offset(1) %v2, 4
;     %v66: float = load(align 4) %v65
;     %v15: <2 x float> = construct %v64, %v66
;     %v22: <2 x float> = Matrix(MultiplyCells) %v15, %v15, %v15
;     %v23: float = extractelement %v22, 0
;     %v24: float = extractelement %v22, 1
;     %v26: i32 = Thread(IndexIn(Simdgroup))
;     %v27: i32 = lshr %v26, 1
;     %v28: i32 = and %v27, 3
;     %v29: i32 = lshr %v26, 2
;     %v30: i32 = and %v29, 4
;     %v31: i32 = or %v28, %v30
;     %v32: i32 = shl %v26, 1
;     %v33: i32 = and %v32, 2
;     %v35: i32 = and %v27, 4
;     %v36: i32 = or %v33, %v35
;     %v37: i64 = zext %v31
;     %v38: i64 = zext %v36
;     %v39: i64 = mul %v37, 8
;     %v40: i64 = add %v39, %v38
;     %v41: ptr addrspace(1) = offset(4) %v0, %v40
;     store(align 4) %v41, %v23
;     %v59: ptr addrspace(1) = offset(1) %v41, 4
;     store(align 4) %v59, %v24
;     return
; Output:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v1: i32 = Thread(IndexOf(Simdgroup))
;     %v2: ptr = object1()
;     %v4: ptr = offset(8) %v2, %v1
;     store(align 256) %v4, 2.0
;     %v62: ptr = offset(1) %v4, 4
;     store(align 4) %v62, 2.0
;     %v64: float = load(align 256) %v2
;     %v65: ptr = offset(1) %v2, 4
;     %v66: float = load(align 4) %v65
;     %v15: <2 x float> = construct %v64, %v66
;     %v22: <2 x float> = Matrix(MultiplyCells) %v15, %v15, %v15
;     %v23: float = extractelement %v22, 0
;     %v24: float = extractelement %v22, 1
;     %v26: i32 = Thread(IndexIn(Simdgroup))
;     %v27: i32 = lshr %v26, 1
;     %v28: i32 = and %v27, 3
;     %v29: i32 = lshr %v26, 2
;     %v30: i32 = and %v29, 4
;     %v31: i32 = or %v28, %v30
;     %v32: i32 = shl %v26, 1
;     %v33: i32 = and %v32, 2
;     %v35: i32 = and %v27, 4
;     %v36: i32 = or %v33, %v35
;     %v37: i64 = zext %v31
;     %v38: i64 = zext %v36
;     %v39: i64 = mul %v37, 8
;     %v40: i64 = add %v39, %v38
;     %v41: ptr addrspace(1) = offset(4) %v0, %v40
;     store(align 4) %v41, %v23
;     %v59: ptr addrspace(1) = offset(1) %v41, 4
;     store(align 4) %v59, %v24
;     return
