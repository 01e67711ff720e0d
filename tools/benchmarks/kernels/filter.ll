; A binomial blur of 5 by 5 over a square image, with clamped edges.

@weights = internal addrspace(2) constant [5 x float] [float 1.0, float 4.0, float 6.0, float 4.0, float 1.0], align 4

define void @filter(ptr addrspace(2) noalias %size, ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, <2 x i32> %at) {
entry:
  %n = load i32, ptr addrspace(2) %size, align 4
  %edge = add nsw i32 %n, -1
  %x = extractelement <2 x i32> %at, i64 0
  %y = extractelement <2 x i32> %at, i64 1
  %left = add i32 %x, -2
  %top = add i32 %y, -2
  br label %row
row:
  %j = phi i32 [ 0, %entry ], [ %j.next, %next ]
  %before = phi float [ 0.0, %entry ], [ %sum.next, %next ]
  %v = add i32 %top, %j
  %v.inside = call i32 @air.clamp.s.i32(i32 %v, i32 0, i32 %edge)
  %start = mul nsw i32 %v.inside, %n
  %j.wide = zext i32 %j to i64
  %wy.at = getelementptr inbounds [5 x float], ptr addrspace(2) @weights, i64 0, i64 %j.wide
  %wy = load float, ptr addrspace(2) %wy.at, align 4
  br label %column
column:
  %k = phi i32 [ 0, %row ], [ %k.next, %column ]
  %sum = phi float [ %before, %row ], [ %sum.next, %column ]
  %u = add i32 %left, %k
  %u.inside = call i32 @air.clamp.s.i32(i32 %u, i32 0, i32 %edge)
  %index = add nsw i32 %start, %u.inside
  %index.wide = sext i32 %index to i64
  %in.at = getelementptr inbounds float, ptr addrspace(1) %in, i64 %index.wide
  %value = load float, ptr addrspace(1) %in.at, align 4
  %k.wide = zext i32 %k to i64
  %wx.at = getelementptr inbounds [5 x float], ptr addrspace(2) @weights, i64 0, i64 %k.wide
  %wx = load float, ptr addrspace(2) %wx.at, align 4
  %weight = fmul fast float %wx, %wy
  %product = fmul fast float %weight, %value
  %sum.next = fadd fast float %sum, %product
  %k.next = add nuw nsw i32 %k, 1
  %across = icmp eq i32 %k.next, 5
  br i1 %across, label %next, label %column
next:
  %j.next = add nuw nsw i32 %j, 1
  %down = icmp eq i32 %j.next, 5
  br i1 %down, label %write, label %row
write:
  %mean = fmul fast float %sum.next, 3.906250e-03
  %own.start = mul i32 %y, %n
  %own = add i32 %own.start, %x
  %own.wide = zext i32 %own to i64
  %out.at = getelementptr inbounds float, ptr addrspace(1) %out, i64 %own.wide
  store float %mean, ptr addrspace(1) %out.at, align 4
  ret void
}

declare i32 @air.clamp.s.i32(i32, i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @filter, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write"}
!4 = !{i32 3, !"air.thread_position_in_grid"}
