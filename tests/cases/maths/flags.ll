; A driver may fuse, reorder and drop roundings unless it is told not to. Without fast-math flags,
; (a + b) - b loses a small a, the product is rounded before the subtraction, and inf * 0 is NaN.
; RUN: run --grid 1 --threadgroup 1 --buffer x=f32:1.000244140625,1e8,inf --buffer out=zeros:12 --print out:f32
; EACH: targets
; CHECK: 0 0.00048828125 NaN
; RUN: translate
; CHECK: SignedZeroInfNanPreserve 32
; CHECK-COUNT-5: NoContraction

define void @k(ptr addrspace(1) %x, ptr addrspace(1) %out) {
  %all = load <3 x float>, ptr addrspace(1) %x, align 4
  %a = extractelement <3 x float> %all, i32 0
  %b = extractelement <3 x float> %all, i32 1
  %c = extractelement <3 x float> %all, i32 2
  %sum = fadd float %a, %b
  %lost = fsub float %sum, %b
  %square = fmul float %a, %a
  %excess = fsub float %square, 1.0
  %nan = fmul float %c, 0.0
  %r0 = insertelement <3 x float> undef, float %lost, i32 0
  %r1 = insertelement <3 x float> %r0, float %excess, i32 1
  %r2 = insertelement <3 x float> %r1, float %nan, i32 2
  store <3 x float> %r2, ptr addrspace(1) %out, align 4
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"x"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
