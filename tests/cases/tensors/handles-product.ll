; A product of tensors that are bound as arguments, whose extents mask a tile of 16×16.
;
;   | 1 2 3 |   |  7  8 |   |  58  64 |
;   | 4 5 6 | × |  9 10 | = | 139 154 |
;               | 11 12 |
; RUN: run --entry whole --grid 32 --threadgroup 32 --buffer A=3x2:f16:1..7 --buffer B=2x3:f16:7..13 \
;   --buffer C=2x2 --print C
; EACH: lanes targets
; CHECK: 58 64 139 154

; The views leave out the first column of A, the first row of B and the first column of C:
; 2·9 + 3·11 = 51, 2·10 + 3·12 = 56, 5·9 + 6·11 = 111 and 5·10 + 6·12 = 122.
; RUN: run --entry views --grid 32 --threadgroup 32 --buffer A=3x2:f16:1..7 --buffer B=2x3:f16:7..13 \
;   --buffer C=3x2:f32:-1*6 --print C
; EACH: lanes targets
; CHECK: -1 51 56 -1 111 122

; The reflection names the shape of matrix hardware that the module uses, and a device may lack it.
; RUN: translate --entry whole --cooperative-matrix 16x8x16 --cooperative-matrix 16x16x16:i8 -o %t/out.spv --emit-meta -
; CHECK: "cooperativeMatrix"
; CHECK: "VK_KHR_cooperative_matrix"
; CHECK: "name": "VkCooperativeMatrixPropertiesKHR"
; CHECK: "16x8x16:f16"
; CHECK-NOT: :i8

; RUN: translate --entry whole --target device --cooperative-matrix 8x8x16
; REFUSED: the shader needs VkCooperativeMatrixPropertiesKHR = 8x8x16:f16, which llvmpipe

; RUN: translate --entry whole --target device
; CHECK: OpCooperativeMatrixMulAddKHR

; Without a limit on its threads, a kernel may have 32 SIMD-groups, and the device has no room for those.
; RUN: translate --entry views --target device
; RUN: translate --entry whole --target device --cooperative-matrix none
; CHECK: OpEntryPoint
; CHECK-NOT: CooperativeMatrix

; A device need not have its matrix hardware in any other stage.
; RUN: translate --entry object --cooperative-matrix 16x8x16
; CHECK: OpEntryPoint TaskEXT
; CHECK-NOT: CooperativeMatrix

%descriptor = type { i32, i32, i32, i8, i8, i8, i32 }
%view = type { [2 x i32], ptr addrspace(1) }

define internal void @multiply(ptr %left, ptr %right, ptr %result, i32 %kind) {
  %shape = alloca %descriptor
  store %descriptor { i32 16, i32 16, i32 -1, i8 0, i8 0, i8 0, i32 0 }, ptr %shape
  call void @__tensorops_impl_matmul2d_op_run_dv_f16_dv_f16_dv_f32(ptr %shape, ptr %left, i32 %kind, ptr %right, i32 %kind, ptr %result, i32 %kind, i32 32)
  ret void
}

define void @whole(ptr addrspace(1) %A, ptr addrspace(1) %B, ptr addrspace(1) %C) {
  %left = alloca ptr addrspace(1)
  %right = alloca ptr addrspace(1)
  %result = alloca ptr addrspace(1)
  store ptr addrspace(1) %A, ptr %left
  store ptr addrspace(1) %B, ptr %right
  store ptr addrspace(1) %C, ptr %result
  call void @multiply(ptr %left, ptr %right, ptr %result, i32 0)
  ret void
}

define void @object(ptr addrspace(1) %A, ptr addrspace(1) %B, ptr addrspace(1) %C) {
  %left = alloca ptr addrspace(1)
  %right = alloca ptr addrspace(1)
  %result = alloca ptr addrspace(1)
  store ptr addrspace(1) %A, ptr %left
  store ptr addrspace(1) %B, ptr %right
  store ptr addrspace(1) %C, ptr %result
  call void @multiply(ptr %left, ptr %right, ptr %result, i32 0)
  ret void
}

define internal void @slice(ptr %view, ptr addrspace(1) %handle, [2 x i32] %origin) {
  store [2 x i32] %origin, ptr %view
  %field = getelementptr %view, ptr %view, i32 0, i32 1
  store ptr addrspace(1) %handle, ptr %field
  ret void
}

define void @views(ptr addrspace(1) %A, ptr addrspace(1) %B, ptr addrspace(1) %C) {
  %left = alloca %view
  %right = alloca %view
  %result = alloca %view
  call void @slice(ptr %left, ptr addrspace(1) %A, [2 x i32] [i32 1, i32 0])
  call void @slice(ptr %right, ptr addrspace(1) %B, [2 x i32] [i32 0, i32 1])
  call void @slice(ptr %result, ptr addrspace(1) %C, [2 x i32] [i32 1, i32 0])
  call void @multiply(ptr %left, ptr %right, ptr %result, i32 1)
  ret void
}

declare void @__tensorops_impl_matmul2d_op_run_dv_f16_dv_f16_dv_f32(ptr, ptr, i32, ptr, i32, ptr, i32, i32) section "air.externally_defined"

!air.kernel = !{!0, !4}
!air.object = !{!5}
!0 = !{ptr @whole, !{}, !{!1, !2, !3}, !{!"air.max_work_group_size", i32 32}}
!1 = !{i32 0, !"air.tensor", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_name", !"tensor<half, dextents<int, 2>>", !"air.arg_name", !"A"}
!2 = !{i32 1, !"air.tensor", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_name", !"tensor<half, dextents<int, 2>>", !"air.arg_name", !"B"}
!3 = !{i32 2, !"air.tensor", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_name", !"tensor<float, dextents<int, 2>>", !"air.arg_name", !"C"}
!4 = !{ptr @views, !{}, !{!1, !2, !3}}
!5 = !{ptr @object, !{}, !{!1, !2, !3}, !{!"air.max_work_group_size", i32 32}}
