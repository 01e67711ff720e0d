; Each threadgroup sums 4,096 numbers: 16 a thread, then a tree in threadgroup memory.

@partial = internal addrspace(3) global [256 x float] undef, align 4

define void @reduction(ptr addrspace(2) noalias %count, ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i32 %local, i32 %group) {
entry:
  %n = load i32, ptr addrspace(2) %count, align 4
  %start = shl i32 %group, 12
  %limit = add i32 %start, 4096
  %end = call i32 @air.min.u.i32(i32 %limit, i32 %n)
  %first = add i32 %start, %local
  %any = icmp ult i32 %first, %end
  br i1 %any, label %gather, label %share
gather:
  %j = phi i32 [ %first, %entry ], [ %j.next, %gather ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %gather ]
  %j.wide = zext i32 %j to i64
  %in.at = getelementptr inbounds float, ptr addrspace(1) %in, i64 %j.wide
  %value = load float, ptr addrspace(1) %in.at, align 4
  %sum.next = fadd fast float %sum, %value
  %j.next = add i32 %j, 256
  %more = icmp ult i32 %j.next, %end
  br i1 %more, label %gather, label %share
share:
  %own = phi float [ 0.0, %entry ], [ %sum.next, %gather ]
  %local.wide = zext i32 %local to i64
  %own.at = getelementptr inbounds [256 x float], ptr addrspace(3) @partial, i64 0, i64 %local.wide
  store float %own, ptr addrspace(3) %own.at, align 4
  br label %level
level:
  %half = phi i32 [ 128, %share ], [ %half.next, %next ]
  call void @air.wg.barrier(i32 2, i32 1)
  %adds = icmp ult i32 %local, %half
  br i1 %adds, label %add, label %next
add:
  %other = add i32 %local, %half
  %other.wide = zext i32 %other to i64
  %other.at = getelementptr inbounds [256 x float], ptr addrspace(3) @partial, i64 0, i64 %other.wide
  %left = load float, ptr addrspace(3) %own.at, align 4
  %right = load float, ptr addrspace(3) %other.at, align 4
  %both = fadd fast float %left, %right
  store float %both, ptr addrspace(3) %own.at, align 4
  br label %next
next:
  %half.next = lshr i32 %half, 1
  %last = icmp ult i32 %half, 2
  br i1 %last, label %finish, label %level
finish:
  %leads = icmp eq i32 %local, 0
  br i1 %leads, label %write, label %done
write:
  %total = load float, ptr addrspace(3) @partial, align 4
  %group.wide = zext i32 %group to i64
  %out.at = getelementptr inbounds float, ptr addrspace(1) %out, i64 %group.wide
  store float %total, ptr addrspace(1) %out.at, align 4
  br label %done
done:
  ret void
}

declare void @air.wg.barrier(i32, i32)
declare i32 @air.min.u.i32(i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @reduction, !{}, !{!1, !2, !3, !4, !5}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write"}
!4 = !{i32 3, !"air.thread_position_in_threadgroup"}
!5 = !{i32 4, !"air.threadgroup_position_in_grid"}
