; Two small kernels in one module, with typed pointers as Apple's compiler writes them.
;
;   constant uint amount [[function_constant(3)]];
;   kernel void add(device uint *values, uint id [[thread_position_in_grid]])
;     { values[id] += is_function_constant_defined(amount) ? amount : 1; }
;   kernel void reverse(device float *items [[buffer(1)]], threadgroup float *tile,
;                       uint id [[thread_position_in_threadgroup]], uint count [[threads_per_threadgroup]])
;     { tile[id] = items[id]; threadgroup_barrier(mem_flags::mem_threadgroup); items[id] = 0.5 * tile[count - 1 - id]; }
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

@amount.MTL_FC_INIT_3_j = internal addrspace(2) externally_initialized constant i32 undef, align 4

define void @add(i32 addrspace(1)* noalias %values, i32 %id) {
entry:
  %raw = bitcast i32 addrspace(2)* @amount.MTL_FC_INIT_3_j to i8 addrspace(2)*
  %defined = call i1 @air.is_function_constant_defined(i8 addrspace(2)* %raw)
  br i1 %defined, label %given, label %done

given:
  %amount = load i32, i32 addrspace(2)* @amount.MTL_FC_INIT_3_j, align 4
  br label %done

done:
  %step = phi i32 [ %amount, %given ], [ 1, %entry ]
  %index = zext i32 %id to i64
  %cell = getelementptr inbounds i32, i32 addrspace(1)* %values, i64 %index
  %old = load i32, i32 addrspace(1)* %cell, align 4
  %new = add i32 %old, %step
  store i32 %new, i32 addrspace(1)* %cell, align 4
  ret void
}

define void @reverse(float addrspace(1)* noalias %items, float addrspace(3)* noalias %tile, i32 %id, i32 %count) {
  %cell = getelementptr inbounds float, float addrspace(1)* %items, i32 %id
  %item = load float, float addrspace(1)* %cell, align 4
  %mine = getelementptr inbounds float, float addrspace(3)* %tile, i32 %id
  store float %item, float addrspace(3)* %mine, align 4
  call void @air.wg.barrier(i32 2, i32 1)
  %last = add i32 %count, -1
  %mirror = sub i32 %last, %id
  %theirs = getelementptr inbounds float, float addrspace(3)* %tile, i32 %mirror
  %other = load float, float addrspace(3)* %theirs, align 4
  %half = fmul fast float %other, 5.000000e-01
  store float %half, float addrspace(1)* %cell, align 4
  ret void
}

declare i1 @air.is_function_constant_defined(i8 addrspace(2)*)
declare void @air.wg.barrier(i32, i32)

!air.kernel = !{!0, !5}
!air.function_constants = !{!11}

!0 = !{void (i32 addrspace(1)*, i32)* @add, !1, !2}
!1 = !{}
!2 = !{!3, !4}
!3 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"uint", !"air.arg_name", !"values"}
!4 = !{i32 1, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"id"}
!5 = !{void (float addrspace(1)*, float addrspace(3)*, i32, i32)* @reverse, !1, !6}
!6 = !{!7, !8, !9, !10}
!7 = !{i32 0, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"items"}
!8 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 3, !"air.arg_type_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"tile"}
!9 = !{i32 2, !"air.thread_position_in_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"id"}
!10 = !{i32 3, !"air.threads_per_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"count"}
!11 = !{i32 addrspace(2)* @amount.MTL_FC_INIT_3_j, !"uint", !"amount", i32 3}
