; A bitonic sort of each threadgroup's numbers.

@keys = internal addrspace(3) global [256 x float] undef, align 4

define void @sort(ptr addrspace(2) noalias %length, ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i32 %i, i32 %local) {
entry:
  %n = load i32, ptr addrspace(2) %length, align 4
  %i.wide = zext i32 %i to i64
  %local.wide = zext i32 %local to i64
  %in.at = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i.wide
  %own.at = getelementptr inbounds [256 x float], ptr addrspace(3) @keys, i64 0, i64 %local.wide
  %key = load float, ptr addrspace(1) %in.at, align 4
  store float %key, ptr addrspace(3) %own.at, align 4
  call void @air.wg.barrier(i32 2, i32 1)
  %short = icmp ult i32 %n, 2
  br i1 %short, label %write, label %run
run:
  %size = phi i32 [ 2, %entry ], [ %size.next, %longer ]
  %direction = and i32 %local, %size
  %rising = icmp eq i32 %direction, 0
  %widest = lshr i32 %size, 1
  br label %pass
pass:
  %gap = phi i32 [ %widest, %run ], [ %gap.next, %next ]
  %other = xor i32 %local, %gap
  %leads = icmp ugt i32 %other, %local
  br i1 %leads, label %compare, label %next
compare:
  %other.wide = zext i32 %other to i64
  %other.at = getelementptr inbounds [256 x float], ptr addrspace(3) @keys, i64 0, i64 %other.wide
  %low = load float, ptr addrspace(3) %own.at, align 4
  %high = load float, ptr addrspace(3) %other.at, align 4
  %greater = fcmp fast ogt float %low, %high
  %ordered = xor i1 %greater, %rising
  br i1 %ordered, label %next, label %swap
swap:
  store float %high, ptr addrspace(3) %own.at, align 4
  store float %low, ptr addrspace(3) %other.at, align 4
  br label %next
next:
  call void @air.wg.barrier(i32 2, i32 1)
  %gap.next = lshr i32 %gap, 1
  %passed = icmp ult i32 %gap, 2
  br i1 %passed, label %longer, label %pass
longer:
  %size.next = shl i32 %size, 1
  %sorted = icmp ugt i32 %size.next, %n
  br i1 %sorted, label %write, label %run
write:
  %result = load float, ptr addrspace(3) %own.at, align 4
  %out.at = getelementptr inbounds float, ptr addrspace(1) %out, i64 %i.wide
  store float %result, ptr addrspace(1) %out.at, align 4
  ret void
}

declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @sort, !{}, !{!1, !2, !3, !4, !5}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write"}
!4 = !{i32 3, !"air.thread_position_in_grid"}
!5 = !{i32 4, !"air.thread_position_in_threadgroup"}
