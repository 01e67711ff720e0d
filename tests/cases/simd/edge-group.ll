; Ten threads in groups of four: the last group has two threads, says so, and passes its barrier.
; Each thread prints ten times its group's size, plus what the group's last thread wrote.
; RUN: run --grid 10 --threadgroup 4 --buffer out=zeros:40 --print out:u32
; RUN: run --grid 10 --threadgroup 4 --buffer out=zeros:40 --print out:u32 --simd-width 8
; RUN: LANES=16 run --grid 10 --threadgroup 4 --buffer out=zeros:40 --print out:u32 --simd-width 8
; CHECK: 43 43 43 43 47 47 47 47 29 29

@last = internal addrspace(3) global i32 undef

define void @k(ptr addrspace(1) %out, i32 %i, i32 %local, i32 %size) {
  %threads = call i32 @air.simd_sum.u.i32(i32 1)
  %next = add i32 %local, 1
  %is.last = icmp eq i32 %next, %size
  br i1 %is.last, label %write, label %read
write:
  store i32 %i, ptr addrspace(3) @last
  br label %read
read:
  call void @air.wg.barrier(i32 2, i32 1)
  %last = load i32, ptr addrspace(3) @last
  %tens = mul i32 %threads, 10
  %sum = add i32 %tens, %last
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %at
  ret void
}

declare i32 @air.simd_sum.u.i32(i32)
declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
!3 = !{i32 2, !"air.thread_position_in_threadgroup"}
!4 = !{i32 3, !"air.threads_per_threadgroup"}
