; The extent was kept in a variable. Cleaning has shown it to be 8 by 8, so its check is dropped.
; RUN: run --grid 32 --threadgroup 32 --buffer data=f32:0*64 --print data:f32
; CHECK: 2 2 2 ... 2

define void @k(ptr addrspace(1) %data) {
  %variable = alloca <2 x i64>
  store <2 x i64> <i64 8, i64 8>, ptr %variable
  %extent = load <2 x i64>, ptr %variable
  %twos = call <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float 2.0)
  call void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float> %twos, ptr addrspace(1) %data, <2 x i64> %extent, <2 x i64> <i64 1, i64 8>, <2 x i64> zeroinitializer)
  ret void
}

declare <64 x float> @air.simdgroup_matrix_8x8_init_filled.v64f32.f32(float)
declare void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float>, ptr addrspace(1), <2 x i64>, <2 x i64>, <2 x i64>)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: check matrix extents
; Input:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     Matrix(Extent) <i64 8, i64 8>, <i64 1, i64 8>
;     %v9: i32 = Thread(IndexIn(Simdgroup))
;     %v10: i32 = lshr %v9, 1
;     %v11: i32 = and %v10, 3
;     %v12: i32 = lshr %v9, 2
;     %v13: i32 = and %v12, 4
;     %v14: i32 = or %v11, %v13
;     %v15: i32 = shl %v9, 1
;     %v16: i32 = and %v15, 2
;     %v18: i32 = and %v10, 4
;     %v19: i32 = or %v16, %v18
;     %v20: i64 = zext %v14
;     %v21: i64 = zext %v19
;     %v24: i64 = mul %v20, 8
;     %v25: i64 = add %v21, %v24
;     %v26: ptr addrspace(1) = offset(4) %v0, %v25
;     store(align 4) %v26, 2.0
;     %v46: ptr addrspace(1) = offset(1) %v26, 4
;     store(align 4) %v46, 2.0
;     return
; Output:
;   b0:
;     %v0: ptr addrspace(1) = object0(data)
;     %v9: i32 = Thread(IndexIn(Simdgroup))
;     %v10: i32 = lshr %v9, 1
;     %v11: i32 = and %v10, 3
;     %v12: i32 = lshr %v9, 2
;     %v13: i32 = and %v12, 4
;     %v14: i32 = or %v11, %v13
;     %v15: i32 = shl %v9, 1
;     %v16: i32 = and %v15, 2
;     %v18: i32 = and %v10, 4
;     %v19: i32 = or %v16, %v18
;     %v20: i64 = zext %v14
;     %v21: i64 = zext %v19
;     %v24: i64 = mul %v20, 8
;     %v25: i64 = add %v21, %v24
;     %v26: ptr addrspace(1) = offset(4) %v0, %v25
;     store(align 4) %v26, 2.0
;     %v46: ptr addrspace(1) = offset(1) %v26, 4
;     store(align 4) %v46, 2.0
;     return
