; Storing a matrix becomes stores of the two cells that each lane holds.
; RUN: run --grid 32 --threadgroup 32 --buffer data=f32:0*64 --print data:f32
; CHECK: 2 2 2 ... 2

define void @k(ptr addrspace(1) %data) {
  %twos = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float 2.0)
  call void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float> %twos, ptr addrspace(1) %data, i64 8, <2 x i64> zeroinitializer, i1 false)
  ret void
}

declare <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float)
declare void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float>, ptr addrspace(1), i64, <2 x i64>, i1)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: expand matrices
; Input:
;   b0:
;     jump b1
;   b1:
;     %v0: ptr addrspace(1) = object0(data)
;     %v3: matrix(8x8 of float) = Matrix(Filled) 2.0
;     Matrix(Store) %v3, %v0, 8, zeroinitializer, false
;     return
; Output:
;   b0:
;     jump b1
;   b1:
;     %v0: ptr addrspace(1) = object0(data)
;     %v4: i32 = Thread(IndexIn(Simdgroup))
;     %v5: i32 = lshr %v4, 1
;     %v6: i32 = and %v5, 3
;     %v7: i32 = lshr %v4, 2
;     %v8: i32 = and %v7, 4
;     %v9: i32 = or %v6, %v8
;     %v10: i32 = shl %v4, 1
;     %v11: i32 = and %v10, 2
;     %v12: i32 = lshr %v4, 1
;     %v13: i32 = and %v12, 4
;     %v14: i32 = or %v11, %v13
;     %v15: i64 = zext %v9
;     %v16: i64 = zext %v14
;     %v17: i64 = mul %v15, 8
;     %v18: i64 = add %v17, %v16
;     %v19: ptr addrspace(1) = offset(4) %v0, %v18
;     store(align 4) %v19, 2.0
;     %v21: i32 = Thread(IndexIn(Simdgroup))
;     %v22: i32 = lshr %v21, 1
;     %v23: i32 = and %v22, 3
;     %v24: i32 = lshr %v21, 2
;     %v25: i32 = and %v24, 4
;     %v26: i32 = or %v23, %v25
;     %v27: i32 = shl %v21, 1
;     %v28: i32 = and %v27, 2
;     %v29: i32 = lshr %v21, 1
;     %v30: i32 = and %v29, 4
;     %v31: i32 = or %v28, %v30
;     %v32: i64 = zext %v26
;     %v33: i64 = zext %v31
;     %v34: i64 = mul %v32, 8
;     %v35: i64 = add %v34, %v33
;     %v36: ptr addrspace(1) = offset(4) %v0, %v35
;     %v37: ptr addrspace(1) = offset(1) %v36, 4
;     store(align 4) %v37, 2.0
;     return
