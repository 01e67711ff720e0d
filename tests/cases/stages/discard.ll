; A discarded pixel stores nothing, and goes on as a helper: its neighbours' derivatives still hold.
; The value is x * x + 10 * y, and the pixel at the top left is discarded.
; RUN: render --color 0=rgba32float,2x2 --buffer count=u32:0 --print 0 --print-buffer count
; CHECK: 0,0,0,0 2,10,12,0
; CHECK: 2,10,12,0 2,10,12,0
; CHECK-NEAR: 0 3
; RUN: translate
; CHECK: OpDemoteToHelperInvocation
; CHECK-NOT: OpKill

define <4 x float> @fs(<4 x float> %position, ptr addrspace(1) %count) {
  %x = extractelement <4 x float> %position, i32 0
  %y = extractelement <4 x float> %position, i32 1
  %sum = fadd float %x, %y
  %corner = fcmp olt float %sum, 1.5
  br i1 %corner, label %drop, label %go
drop:
  call void @air.discard_fragment()
  br label %go
go:
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  %square = fmul float %x, %x
  %tens = fmul float %y, 10.0
  %value = fadd float %square, %tens
  %dx = call float @air.dfdx.f32(float %value)
  %dy = call float @air.dfdy.f32(float %value)
  %small = fptrunc float %value to half
  %narrow = call half @air.fwidth.f16(half %small)
  %width = fpext half %narrow to float
  %helper = call i1 @air.simd_is_helper_thread()
  %flag = uitofp i1 %helper to float
  %a = insertelement <4 x float> undef, float %dx, i32 0
  %b = insertelement <4 x float> %a, float %dy, i32 1
  %c = insertelement <4 x float> %b, float %width, i32 2
  %d = insertelement <4 x float> %c, float %flag, i32 3
  ret <4 x float> %d
}

declare void @air.discard_fragment()
declare float @air.dfdx.f32(float)
declare float @air.dfdy.f32(float)
declare half @air.fwidth.f16(half)
declare i1 @air.simd_is_helper_thread()

!air.fragment = !{!5}
!0 = !{i32 0, !"air.position", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!1 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"count"}
!2 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!3 = !{!2}
!4 = !{!0, !1}
!5 = !{ptr @fs, !3, !4}
