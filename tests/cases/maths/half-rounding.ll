; Metal rounds to the nearest half, and a Vulkan driver may round toward zero unless it is told.
; Halves near 2048 are 2 apart, so 2051 is a tie that goes up to the even one, and 2049.5 goes up.
; RUN: run --grid 1 --threadgroup 1 --buffer x=f32:2051,2049.5 --buffer out=zeros:4 --print out:f16
; EACH: targets
; CHECK: 2052 2050
; RUN: translate
; CHECK: RoundingModeRTE 16
; CHECK: RoundingModeRTE 32
; RUN: translate --target portable
; CHECK-NOT: RoundingModeRTE

define void @k(ptr addrspace(1) %x, ptr addrspace(1) %out) {
  %floats = load <2 x float>, ptr addrspace(1) %x, align 8
  %halves = fptrunc <2 x float> %floats to <2 x half>
  store <2 x half> %halves, ptr addrspace(1) %out, align 4
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"x"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
