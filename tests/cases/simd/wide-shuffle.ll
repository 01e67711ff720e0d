; A shuffle stays in the caller's SIMD-group when a subgroup holds two of them.
; RUN: LANES=16 run --grid 16 --threadgroup 16 --buffer out=zeros:64 --print out:u32 --simd-width 8
; CHECK: 3 4 5 6 7 5 6 7 11 12 13 14 15 13 14 15
; RUN: translate --subgroup-size 64
; CHECK: OpGroupNonUniformShuffle
; CHECK-NOT: OpControlBarrier
; RUN: translate --subgroup-size 64 --emit-meta -
; CHECK: "scratch_bytes_per_thread": 0
; CHECK: "subgroup_size": 64
; RUN: translate --subgroup-size 8 --emit-meta -
; CHECK: "scratch_bytes_per_thread": 8
; CHECK: "subgroup_size": null

define void @k(ptr addrspace(1) %out, i32 %i) {
  %other = call i32 @air.simd_shuffle_down.u.i32(i32 %i, i16 3)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %other, ptr addrspace(1) %at
  ret void
}

declare i32 @air.simd_shuffle_down.u.i32(i32, i16)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
