; y = a * x + y, in the form that Apple's compiler gives to this kernel:
;
;   kernel void saxpy(constant float& a, device const float* x, device float* y,
;                     uint i [[thread_position_in_grid]]) {
;     y[i] = a * x[i] + y[i];
;   }

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

define void @saxpy(ptr addrspace(2) %a, ptr addrspace(1) %x, ptr addrspace(1) %y, i32 %i) {
  %index = zext i32 %i to i64
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i64 %index
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i64 %index
  %a.value = load float, ptr addrspace(2) %a, align 4
  %x.value = load float, ptr addrspace(1) %x.at, align 4
  %y.value = load float, ptr addrspace(1) %y.at, align 4
  %product = fmul fast float %a.value, %x.value
  %sum = fadd fast float %product, %y.value
  store float %sum, ptr addrspace(1) %y.at, align 4
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @saxpy, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.buffer_size", i32 4, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_name", !"float", !"air.arg_name", !"a"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read", !"air.address_space", i32 1, !"air.arg_type_name", !"float", !"air.arg_name", !"x"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_name", !"float", !"air.arg_name", !"y"}
!4 = !{i32 3, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
