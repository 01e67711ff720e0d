; Scratch memory shrinks to one word a thread when the kernel leaves little room, and a launch that
; still does not fit is refused with both numbers.
; RUN: run --grid 64 --threadgroup 64 --buffer out=zeros:16 --print out:u32
; CHECK: 32 64 96 128
; RUN: translate --subgroup-size 8 --emit-meta -
; CHECK: "threadgroup_bytes": 32000
; CHECK: "scratch_bytes_per_thread": 4
; RUN: run --grid 256 --threadgroup 256 --buffer out=zeros:16 --engine vulkan
; REFUSED: 33024 bytes of threadgroup memory, and the device has 32768

@most = internal addrspace(3) global [2000 x <4 x i32>] undef

define void @k(ptr addrspace(1) %out, i32 %i) {
  %sum = call <4 x i32> @air.simd_sum.u.v4i32(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %own = getelementptr <4 x i32>, ptr addrspace(3) @most, i32 %i
  store <4 x i32> %sum, ptr addrspace(3) %own
  call void @air.wg.barrier(i32 2, i32 1)
  %first = load <4 x i32>, ptr addrspace(3) @most
  %writes = icmp eq i32 %i, 63
  br i1 %writes, label %write, label %end
write:
  store <4 x i32> %first, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

declare <4 x i32> @air.simd_sum.u.v4i32(<4 x i32>)
declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
