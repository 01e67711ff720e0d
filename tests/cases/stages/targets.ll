; Targets go to their own attachments, with gaps, and keep their signs.
; RUN: render --fragment several --color 0=rgba8unorm,1x1 --color 3=rg16sint --print 0 --print 3 --print depth --print stencil
; EACH: portable
; CHECK: 255,0,64,255
; CHECK: -3,4
; CHECK: 0.25
; CHECK: 42
; RUN: translate --entry several
; CHECK: DepthReplacing
; CHECK: DepthGreater
; The second source scales what was there.
; RUN: render --fragment two_sources --color 0=rgba16float,1x1:f16:8,8,8,8 --blend one,source1-color --print 0
; CHECK: 5,4,3,12
; Framebuffer fetch.
; RUN: render --fragment fetch --color 1=rgba16float,2x1:f16:1..9 --print 1
; EACH: portable
; CHECK: 1,4,9,16 25,36,49,64

%several.out = type <{ <2 x i16>, <4 x half>, float, i32 }>
define %several.out @several() {
  %give0 = insertvalue %several.out undef, <2 x i16> <i16 -3, i16 4>, 0
  %give1 = insertvalue %several.out %give0, <4 x half> <half 1.0, half 0.0, half 0.25, half 1.0>, 1
  %give2 = insertvalue %several.out %give1, float 0.25, 2
  %give3 = insertvalue %several.out %give2, i32 42, 3
  ret %several.out %give3
}

%two_sources.out = type <{ <4 x float>, <4 x float> }>
define %two_sources.out @two_sources() {
  %give0 = insertvalue %two_sources.out undef, <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>, 0
  %give1 = insertvalue %two_sources.out %give0, <4 x float> <float 0.5, float 0.25, float 0.0, float 1.0>, 1
  ret %two_sources.out %give1
}

define <4 x half> @fetch(<4 x half> %last) {
  %square = fmul <4 x half> %last, %last
  ret <4 x half> %square
}

!air.fragment = !{!6, !10, !15}
!0 = !{!"air.render_target", i32 3, i32 0, !"air.arg_type_name", !"short2", !"air.arg_name", !"pair"}
!1 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"half4", !"air.arg_name", !"color"}
!2 = !{!"air.depth", !"air.depth_qualifier", !"air.greater", !"air.arg_type_name", !"float", !"air.arg_name", !"depth"}
!3 = !{!"air.stencil", !"air.arg_type_name", !"uint", !"air.arg_name", !"stencil"}
!4 = !{!0, !1, !2, !3}
!5 = !{}
!6 = !{ptr @several, !4, !5}
!7 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!8 = !{!"air.render_target", i32 0, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"factor"}
!9 = !{!7, !8}
!10 = !{ptr @two_sources, !9, !5}
!11 = !{i32 0, !"air.render_target", i32 1, !"air.arg_type_name", !"half4", !"air.arg_name", !"last"}
!12 = !{!"air.render_target", i32 1, i32 0, !"air.arg_type_name", !"half4", !"air.arg_name", !"color"}
!13 = !{!12}
!14 = !{!11}
!15 = !{ptr @fetch, !13, !14}
