; Clip distances, in an array and alone, keep x > -0.5 and x < 0.5.
; RUN: render --vertex clipped --fragment one --color 0=r32uint,4x1 --attribute at=rg32float:f32:-1,1,3,1,-1,-3 --print 0
; CHECK: 0 1 1 0
; A point of size 2 covers four pixels, with coordinates from its top left.
; RUN: render --vertex point --fragment spot --primitive points --vertices 1 --color 0=rg32float,4x2 --print 0
; CHECK: 0,0 0.25,0.25 0.75,0.25 0,0
; CHECK: 0,0 0.25,0.75 0.75,0.75 0,0
; Layer 2 and viewport 1 take the second triangle, and the fragment function is told all three.
; RUN: render --vertex routed --fragment where --color 0=rgba32uint,2x1,layers=3 --viewport 0,0,1,1 --viewport 1,0,1,1 \
;   --attribute at=f32:0,0,0,0,0,0,-1,1,3,1,-1,-3 --print 0@1,0,0 --print 0@0,0,2 --print 0@1,0,2
; CHECK: 0,0,0,0
; CHECK: 0,0,0,0
; CHECK: 2,1,1,9

%clipped.out = type <{ <4 x float>, [2 x float], float }>
define %clipped.out @clipped(<2 x float> %at) {
  %position = shufflevector <2 x float> %at, <2 x float> <float 0.0, float 1.0>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %x = extractelement <2 x float> %at, i32 0
  %left = fadd float %x, 0.5
  %right = fsub float 0.5, %x
  %sides = insertvalue [2 x float] [float 1.0, float 1.0], float %left, 1
  %give0 = insertvalue %clipped.out undef, <4 x float> %position, 0
  %give1 = insertvalue %clipped.out %give0, [2 x float] %sides, 1
  %give2 = insertvalue %clipped.out %give1, float %right, 2
  ret %clipped.out %give2
}

define i32 @one() {
  ret i32 1
}

%point.out = type <{ <4 x float>, float }>
define %point.out @point() {
  %give0 = insertvalue %point.out undef, <4 x float> <float 0.0, float 0.0, float 0.0, float 1.0>, 0
  %give1 = insertvalue %point.out %give0, float 2.0, 1
  ret %point.out %give1
}

define <2 x float> @spot(<2 x float> %at) {
  ret <2 x float> %at
}

%routed.out = type <{ <4 x float>, i16, i32 }>
define %routed.out @routed(<2 x float> %at) {
  %position = shufflevector <2 x float> %at, <2 x float> <float 0.0, float 1.0>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %give0 = insertvalue %routed.out undef, <4 x float> %position, 0
  %give1 = insertvalue %routed.out %give0, i16 2, 1
  %give2 = insertvalue %routed.out %give1, i32 1, 2
  ret %routed.out %give2
}

define <4 x i32> @where(i32 %layer, i32 %viewport, i32 %primitive) {
  %a = insertelement <4 x i32> <i32 9, i32 9, i32 9, i32 9>, i32 %layer, i32 0
  %b = insertelement <4 x i32> %a, i32 %viewport, i32 1
  %c = insertelement <4 x i32> %b, i32 %primitive, i32 2
  ret <4 x i32> %c
}

!air.vertex = !{!6, !13, !22}
!air.fragment = !{!10, !18, !29}
!0 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float2", !"air.arg_name", !"at"}
!1 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!2 = !{!"air.clip_distance", !"air.clip_distance_array_size", i32 2, !"air.arg_type_name", !"float", !"air.arg_name", !"sides"}
!3 = !{!"air.clip_distance", !"air.arg_type_name", !"float", !"air.arg_name", !"more"}
!4 = !{!1, !2, !3}
!5 = !{!0}
!6 = !{ptr @clipped, !4, !5}
!7 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"uint", !"air.arg_name", !"color"}
!8 = !{!7}
!9 = !{}
!10 = !{ptr @one, !8, !9}
!11 = !{!"air.point_size", !"air.arg_type_name", !"float", !"air.arg_name", !"size"}
!12 = !{!1, !11}
!13 = !{ptr @point, !12, !9}
!14 = !{i32 0, !"air.point_coord", !"air.arg_type_name", !"float2", !"air.arg_name", !"at"}
!15 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float2", !"air.arg_name", !"color"}
!16 = !{!15}
!17 = !{!14}
!18 = !{ptr @spot, !16, !17}
!19 = !{!"air.render_target_array_index", !"air.arg_type_name", !"ushort", !"air.arg_name", !"layer"}
!20 = !{!"air.viewport_array_index", !"air.arg_type_name", !"uint", !"air.arg_name", !"viewport"}
!21 = !{!1, !19, !20}
!22 = !{ptr @routed, !21, !5}
!23 = !{i32 0, !"air.render_target_array_index", !"air.arg_type_name", !"uint", !"air.arg_name", !"layer"}
!24 = !{i32 1, !"air.viewport_array_index", !"air.arg_type_name", !"uint", !"air.arg_name", !"viewport"}
!25 = !{i32 2, !"air.primitive_id", !"air.arg_type_name", !"uint", !"air.arg_name", !"primitive"}
!26 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"uint4", !"air.arg_name", !"color"}
!27 = !{!26}
!28 = !{!23, !24, !25}
!29 = !{ptr @where, !27, !28}
