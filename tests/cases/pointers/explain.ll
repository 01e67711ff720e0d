; `explain` names the rule that chose each network's model.
; RUN: explain
; CHECK: buffer `opaque`
; CHECK: model: typed float, since its declared i8 is a placeholder
; CHECK: buffer `grains`
; CHECK: model: typed float, since it is reached as that scalar and as vectors
; CHECK: buffer `a`, buffer `b`
; CHECK: carriers: i32, float
; CHECK: model: typed i32, since its carriers have one width
; CHECK: buffer `words`
; CHECK: model: raw words
; CHECK: buffer `bytes`
; CHECK: model: raw bytes
; RUN: METAL2VULKAN_POINTERS=no-whole-part,no-reinterpret explain
; CHECK-COUNT-2: since a setting turns off the rule

define void @k(ptr addrspace(1) %opaque, ptr addrspace(1) %grains, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %words, ptr addrspace(1) %bytes, i32 %tid) {
  store float 1.0, ptr addrspace(1) %opaque
  store <4 x float> zeroinitializer, ptr addrspace(1) %grains
  store float 1.0, ptr addrspace(1) %grains
  %first = icmp eq i32 %tid, 0
  %either = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %b
  store float 1.0, ptr addrspace(1) %a
  store i32 1, ptr addrspace(1) %either
  store i64 1, ptr addrspace(1) %words
  store float 1.0, ptr addrspace(1) %words
  %odd = getelementptr i8, ptr addrspace(1) %bytes, i32 %tid
  store i32 1, ptr addrspace(1) %odd, align 1
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4, !5, !6, !7}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"char", !"air.arg_name", !"opaque"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"grains"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.arg_name", !"a"}
!4 = !{i32 3, !"air.buffer", !"air.location_index", i32 3, i32 1, !"air.read_write", !"air.arg_name", !"b"}
!5 = !{i32 4, !"air.buffer", !"air.location_index", i32 4, i32 1, !"air.read_write", !"air.arg_name", !"words"}
!6 = !{i32 5, !"air.buffer", !"air.location_index", i32 5, i32 1, !"air.read_write", !"air.arg_name", !"bytes"}
!7 = !{i32 6, !"air.thread_position_in_grid"}
