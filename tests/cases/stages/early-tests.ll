; Every fragment fails the depth test. With early tests none runs; without, each runs and stores.
; RUN: render --fragment early --size 2x2 --depth-test never --buffer count=u32:0 --print-buffer count
; CHECK-NEAR: 0 0
; RUN: render --fragment late --size 2x2 --depth-test never --buffer count=u32:0 --print-buffer count
; CHECK-NEAR: 0 4

define void @early(ptr addrspace(1) %count) {
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  ret void
}

define void @late(ptr addrspace(1) %count) {
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  ret void
}

!air.fragment = !{!3, !4}
!0 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"count"}
!1 = !{}
!2 = !{!0}
!3 = !{ptr @early, !1, !2, !"early_fragment_tests"}
!4 = !{ptr @late, !1, !2}
