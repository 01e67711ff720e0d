; A volatile buffer cannot be declared read-only, so its stage needs the feature for stores.
; RUN: render --size 1x1 --color 0=rgba32float --buffer fragment.0=f32:1,2,3,4 --print 0
; CHECK: 1,2,3,4

define <4 x float> @f(ptr addrspace(1) %color) {
  %value = load volatile <4 x float>, ptr addrspace(1) %color, align 16
  ret <4 x float> %value
}

!air.fragment = !{!0}
!0 = !{ptr @f, !{!1}, !{!2}}
!1 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!2 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"color"}
