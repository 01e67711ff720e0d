; The generated vertex shader feeds each varying: floats get u and v from the top left, integers 0.
; RUN: render --color 0=rg32float,2x2 --color 1=r32sint:i32:9 --print 0 --print 1
; EACH: portable
; CHECK: 0.25,0.25 0.75,0.25
; CHECK: 0.25,0.75 0.75,0.75
; CHECK: 0 0
; RUN: translate --stage passthrough --emit-meta -
; CHECK: "stage": "vertex"
; CHECK: "name": "user(locn4)"
; CHECK: "type_name": "half2"
; CHECK: "location": 4
; CHECK: "name": "id"

%fs.out = type <{ <2 x half>, i32 }>
define %fs.out @fs(<2 x half> %uv, i32 %id) {
  %give0 = insertvalue %fs.out undef, <2 x half> %uv, 0
  %give1 = insertvalue %fs.out %give0, i32 %id, 1
  ret %fs.out %give1
}

!air.fragment = !{!6}
!0 = !{i32 0, !"air.fragment_input", !"user(locn4)", !"air.center", !"air.perspective", !"air.arg_type_name", !"half2", !"air.arg_name", !"uv"}
!1 = !{i32 1, !"air.fragment_input", !"generated(2id)", !"air.flat", !"air.arg_type_name", !"int", !"air.arg_name", !"id"}
!2 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"half2", !"air.arg_name", !"color"}
!3 = !{!"air.render_target", i32 1, i32 0, !"air.arg_type_name", !"int", !"air.arg_name", !"number"}
!4 = !{!2, !3}
!5 = !{!0, !1}
!6 = !{ptr @fs, !4, !5}
