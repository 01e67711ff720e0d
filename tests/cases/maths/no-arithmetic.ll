; Vulkan assumes finite values even of a select, and may reorder the sum in a dot product. The
; attributes of these kernels change no result.
; RUN: run --entry mask --grid 1 --threadgroup 1 --buffer x=f32:3,0 --print x:f32
; EACH: targets
; CHECK: -inf 0
; RUN: translate --entry mask
; RUN: translate --entry mask --target device
; CHECK: SignedZeroInfNanPreserve 32
; RUN: translate --entry dot
; CHECK-COUNT-1: NoContraction

define void @mask(ptr addrspace(1) %x) {
  %at = getelementptr i32, ptr addrspace(1) %x, i64 1
  %flag = load i32, ptr addrspace(1) %at, align 4
  %hidden = icmp eq i32 %flag, 0
  %score = load float, ptr addrspace(1) %x, align 4
  %masked = select i1 %hidden, float 0xFFF0000000000000, float %score
  store float %masked, ptr addrspace(1) %x, align 4
  ret void
}

define void @dot(ptr addrspace(1) %x) {
  %pair = load <2 x float>, ptr addrspace(1) %x, align 8
  %square = call float @air.dot.v2f32(<2 x float> %pair, <2 x float> %pair)
  store float %square, ptr addrspace(1) %x, align 4
  ret void
}

declare float @air.dot.v2f32(<2 x float>, <2 x float>)

!air.kernel = !{!0, !1}
!air.compile_options = !{!3}
!0 = !{ptr @mask, !{}, !{!2}, !{!"air.work_group_size", i32 1, i32 1, i32 1}}
!1 = !{ptr @dot, !{}, !{!2}, !{!"air.user_annotation", !"a note"}}
!2 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"x"}
!3 = !{!"air.compile.fast_math_disable"}
