; Three divisions of 64 bits become calls of one subroutine. 2^40 / 2^10 = 2^30, 2^40 / 2^30 = 2^10,
; and 2^30 / 2^10 = 2^20.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u64:1099511627776,1024 --print data:u64
; CHECK: 1048576 1024

define void @k(ptr addrspace(1) %data) {
  %next = getelementptr i64, ptr addrspace(1) %data, i32 1
  %a = load i64, ptr addrspace(1) %data
  %b = load i64, ptr addrspace(1) %next
  %c = udiv i64 %a, %b
  %d = udiv i64 %a, %c
  %e = udiv i64 %c, %d
  store i64 %e, ptr addrspace(1) %data
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: share operations
; Input:
;   b0:
;     %v20: i32 = spec { id: 5, default: 0 }
;     %v21: i1 = icmp ne %v20, 0
;     %v22: i32 = spec { id: 0, default: 64 }
;     %v23: i32 = spec { id: 1, default: 1 }
;     %v24: i32 = spec { id: 2, default: 1 }
;     %v25: <3 x i32> = read variable1(LocalInvocationId)
;     %v26: i32 = extractelement %v25, 0
;     %v27: i32 = extractelement %v25, 1
;     %v28: i32 = extractelement %v25, 2
;     %v29: i1 = icmp eq %v24, 1
;     %v30: i32 = urem %v27, %v23
;     %v31: i32 = udiv %v27, %v23
;     %v32: i32 = select %v29, %v27, %v30
;     %v33: i32 = select %v29, 0, %v31
;     %v34: i32 = read variable2(dispatch) 6
;     %v35: i32 = read variable2(dispatch) 7
;     %v36: i32 = read variable2(dispatch) 8
;     %v37: <3 x i32> = read variable3(WorkgroupId)
;     %v38: i32 = extractelement %v37, 0
;     %v39: i32 = extractelement %v37, 1
;     %v40: i32 = extractelement %v37, 2
;     %v41: i32 = spec { id: 0, default: 64 }
;     %v42: i32 = spec { id: 1, default: 1 }
;     %v43: i32 = spec { id: 2, default: 1 }
;     %v44: i32 = read variable2(dispatch) 0
;     %v45: i32 = read variable2(dispatch) 1
;     %v46: i32 = read variable2(dispatch) 2
;     %v47: i32 = mul %v38, %v41
;     %v48: i32 = add %v44, %v47
;     %v49: i32 = mul %v39, %v42
;     %v50: i32 = add %v45, %v49
;     %v51: i32 = mul %v40, %v43
;     %v52: i32 = add %v46, %v51
;     %v53: i32 = spec { id: 0, default: 64 }
;     %v54: i32 = spec { id: 1, default: 1 }
;     %v55: i32 = spec { id: 2, default: 1 }
;     %v56: i32 = spec { id: 5, default: 0 }
;     %v57: i1 = icmp ne %v56, 0
;     %v58: i32 = sub %v34, %v48
;     %v59: i32 = GLSL.UMax %v58, 1
;     %v60: i32 = GLSL.UMin %v59, %v53
;     %v61: i32 = select %v57, %v60, %v53
;     %v62: i32 = sub %v35, %v50
;     %v63: i32 = GLSL.UMax %v62, 1
;     %v64: i32 = GLSL.UMin %v63, %v54
;     %v65: i32 = select %v57, %v64, %v54
;     %v66: i32 = sub %v36, %v52
;     %v67: i32 = GLSL.UMax %v66, 1
;     %v68: i32 = GLSL.UMin %v67, %v55
;     %v69: i32 = select %v57, %v68, %v55
;     %v70: i1 = icmp ult %v26, %v61
;     %v71: i1 = icmp ult %v32, %v65
;     %v72: i1 = and %v70, %v71
;     %v73: i1 = icmp ult %v33, %v69
;     %v74: i1 = and %v72, %v73
;     %v75: i1 = xor %v21, true
;     %v76: i1 = or %v75, %v74
;     jump b2
;   b2:
;     branch %v76, b9, b6(undef, undef)
;   b9:
;     %v9: i32 = spec { id: 128, default: 0 }
;     %v10: i32 = and %v9, 255
;     %v11: i32 = lshr %v10, 3
;     %v12: i64 = read variable0(data) %v11
;     %v13: i32 = lshr %v10, 3
;     %v14: i32 = add %v13, 1
;     %v15: i64 = read variable0(data) %v14
;     %v4: i64 = udiv %v12, %v15
;     %v5: i64 = udiv %v12, %v4
;     %v6: i64 = udiv %v4, %v5
;     jump b3
;   b3:
;     jump b6(%v10, %v6)
;   b6(%v82: i32, %v83: i64):
;     OpControlBarrier 2, 2, 328
;     jump b7
;   b7:
;     branch %v76, b10, b8
;   b10:
;     jump b4
;   b4:
;     %v16: i32 = lshr %v82, 3
;     write variable0(data) %v16, %v83
;     jump b8
;   b8:
;     return
; Output:
;   b0:
;     %v20: i32 = spec { id: 5, default: 0 }
;     %v21: i1 = icmp ne %v20, 0
;     %v22: i32 = spec { id: 0, default: 64 }
;     %v23: i32 = spec { id: 1, default: 1 }
;     %v24: i32 = spec { id: 2, default: 1 }
;     %v25: <3 x i32> = read variable1(LocalInvocationId)
;     %v26: i32 = extractelement %v25, 0
;     %v27: i32 = extractelement %v25, 1
;     %v28: i32 = extractelement %v25, 2
;     %v29: i1 = icmp eq %v24, 1
;     %v30: i32 = urem %v27, %v23
;     %v31: i32 = udiv %v27, %v23
;     %v32: i32 = select %v29, %v27, %v30
;     %v33: i32 = select %v29, 0, %v31
;     %v34: i32 = read variable2(dispatch) 6
;     %v35: i32 = read variable2(dispatch) 7
;     %v36: i32 = read variable2(dispatch) 8
;     %v37: <3 x i32> = read variable3(WorkgroupId)
;     %v38: i32 = extractelement %v37, 0
;     %v39: i32 = extractelement %v37, 1
;     %v40: i32 = extractelement %v37, 2
;     %v41: i32 = spec { id: 0, default: 64 }
;     %v42: i32 = spec { id: 1, default: 1 }
;     %v43: i32 = spec { id: 2, default: 1 }
;     %v44: i32 = read variable2(dispatch) 0
;     %v45: i32 = read variable2(dispatch) 1
;     %v46: i32 = read variable2(dispatch) 2
;     %v47: i32 = mul %v38, %v41
;     %v48: i32 = add %v44, %v47
;     %v49: i32 = mul %v39, %v42
;     %v50: i32 = add %v45, %v49
;     %v51: i32 = mul %v40, %v43
;     %v52: i32 = add %v46, %v51
;     %v53: i32 = spec { id: 0, default: 64 }
;     %v54: i32 = spec { id: 1, default: 1 }
;     %v55: i32 = spec { id: 2, default: 1 }
;     %v56: i32 = spec { id: 5, default: 0 }
;     %v57: i1 = icmp ne %v56, 0
;     %v58: i32 = sub %v34, %v48
;     %v59: i32 = GLSL.UMax %v58, 1
;     %v60: i32 = GLSL.UMin %v59, %v53
;     %v61: i32 = select %v57, %v60, %v53
;     %v62: i32 = sub %v35, %v50
;     %v63: i32 = GLSL.UMax %v62, 1
;     %v64: i32 = GLSL.UMin %v63, %v54
;     %v65: i32 = select %v57, %v64, %v54
;     %v66: i32 = sub %v36, %v52
;     %v67: i32 = GLSL.UMax %v66, 1
;     %v68: i32 = GLSL.UMin %v67, %v55
;     %v69: i32 = select %v57, %v68, %v55
;     %v70: i1 = icmp ult %v26, %v61
;     %v71: i1 = icmp ult %v32, %v65
;     %v72: i1 = and %v70, %v71
;     %v73: i1 = icmp ult %v33, %v69
;     %v74: i1 = and %v72, %v73
;     %v75: i1 = xor %v21, true
;     %v76: i1 = or %v75, %v74
;     jump b2
;   b2:
;     branch %v76, b9, b6(undef, undef)
;   b9:
;     %v9: i32 = spec { id: 128, default: 0 }
;     %v10: i32 = and %v9, 255
;     %v11: i32 = lshr %v10, 3
;     %v12: i64 = read variable0(data) %v11
;     %v13: i32 = lshr %v10, 3
;     %v14: i32 = add %v13, 1
;     %v15: i64 = read variable0(data) %v14
;     %v84: i64 = call @binary_udiv %v12, %v15
;     %v85: i64 = call @binary_udiv %v12, %v84
;     %v86: i64 = call @binary_udiv %v84, %v85
;     jump b3
;   b3:
;     jump b6(%v10, %v86)
;   b6(%v82: i32, %v83: i64):
;     OpControlBarrier 2, 2, 328
;     jump b7
;   b7:
;     branch %v76, b10, b8
;   b10:
;     jump b4
;   b4:
;     %v16: i32 = lshr %v82, 3
;     write variable0(data) %v16, %v83
;     jump b8
;   b8:
;     return
;   subroutine @binary_udiv
;   b0:
;     %v0: i64 = argument(0)
;     %v1: i64 = argument(1)
;     %v2: i64 = udiv %v0, %v1
;     return %v2
