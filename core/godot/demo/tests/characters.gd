extends "res://tests/level.gd"
## The character as a physics body. A test that gives numbers must give a CharacterBody3D's.

const AHEAD := Vector3(0, 0, -5)


func _wall(z := -2.0) -> StaticBody3D:
	return add(StaticBody3D.new(), box(9, 3, 0.4), Vector3(0, 1.5, z))


func _beam() -> void:
	add(StaticBody3D.new(), box(9, 1, 2), Vector3(0, 1.7, -2))


func test_the_engines_script_template_compiles() -> void:
	var script := GDScript.new()
	script.source_code = "extends GardarikiCharacter\nfunc f(d):\n\tvelocity += get_gravity() * d\n\tmove_and_slide()"
	check("it compiles", script.reload() == OK)


func test_typed_handlers_and_its_own_casts() -> Array:
	var entered := [0]
	var area: Area3D = add(Area3D.new(), box(1, 1, 1), Vector3(0, 1, -2))
	area.body_entered.connect(func(body: PhysicsBody3D) -> void: entered[0] += int(body == player))
	var cast := ShapeCast3D.new()
	cast.shape = SphereShape3D.new()
	cast.position.y = 1
	cast.target_position = AHEAD
	player.add_child(cast)
	await slide(40, AHEAD)
	return [entered[0], cast.get_collision_count(), player.get_gravity()]


func test_a_variable_of_the_engines_class_gets_the_same_answers() -> Array:
	var body: CharacterBody3D = player
	var obstacle := _wall()
	var answers := []
	await slide(40, AHEAD)
	answers.append_array([int(body.is_on_floor()), int(body.is_on_wall())])
	var normals := Vector3.ZERO
	for index: int in player.get_slide_collision_count():
		var collision: KinematicCollision3D = player.get_slide_collision(index)
		normals = collision.get_normal() if collision.get_collider() == obstacle else normals
	player.velocity.y = 6
	await slide(5)
	return answers + [normals, int(body.is_on_floor()), int(body.is_on_wall())]


func test_the_engines_own_moves_mix_with_ours() -> Array:
	_wall()
	await slide(3)
	var is_blocked: bool = player.test_move(player.global_transform, AHEAD)
	var collision: KinematicCollision3D = player.move_and_collide(AHEAD)
	var floors := [0]
	var nudge := func() -> void:
		player.position.x += 0.02
		floors[0] += int(player.is_on_floor())
	return [int(is_blocked), collision.get_normal(), await slide(20, Vector3.ZERO, nudge), floors[0]]


func test_each_has_its_own_mask_through_any_number_of_walls() -> Array:
	for index in 12:
		_wall(-1 - index * 0.01).collision_layer = 1 << 20
	_wall(-3).collision_layer = 2
	var through := await slide(30, AHEAD)
	player.collision_mask = 3
	var stopped := await slide(20, AHEAD)
	player.position = Vector3(0, 0.01, -1)
	return [through, stopped, await slide(5)]


func test_exceptions_count_either_way_and_may_outlive_their_bodies() -> Array:
	var first := _wall(-1)
	player.add_collision_exception_with(first)
	_wall(-2).add_collision_exception_with(player)
	_wall(-4)
	var bullet: RigidBody3D = add(RigidBody3D.new(), box(0.2, 0.2, 0.2), Vector3(0, 1, 0.6))
	bullet.gravity_scale = 0
	bullet.linear_velocity = AHEAD
	bullet.add_collision_exception_with(player)
	await slide(10)
	var flown := bullet.position
	bullet.free()
	await slide(25, AHEAD)
	first.free()
	return [flown, await slide(30, AHEAD)]


func test_its_shape_gives_its_size_and_may_change() -> Array:
	_beam()
	var holder := give_capsule(0.45, 2, 0)
	player.position.y = 1.01
	var stopped := await slide(20, AHEAD)
	holder.shape.height = 1
	await slide(20)
	var under := await slide(30, AHEAD)
	holder.disabled = true
	return [stopped, under, int((await slide(20)).y < -0.5)]


func test_it_is_scaled_with_its_node() -> Array:
	_beam()
	player.scale = Vector3.ONE * 0.5
	return [await slide(40, AHEAD), player.scale]


func test_only_its_height_need_be_set_and_walking_keeps_its_scale() -> void:
	_beam()
	player.settings.height = 1.0
	player.scale = Vector3.ONE * 1.1
	await ticks(50, forward)
	check(str(player.position, player.get_problems()), player.position.z < -3 and player.get_problems().is_empty())
	near("its scale", player.scale.y, 1.1, 0.001)


func test_a_lean_of_its_node_is_kept() -> Array:
	player.rotation = Vector3(0.3, 1, 0)
	await slide(5, AHEAD)
	return [player.rotation]


func test_it_lands_on_a_conveyor_with_its_own_velocity() -> Array:
	tolerance = 0.05
	ground.constant_linear_velocity = Vector3(2, 0, 0)
	player.position.y = 0.6
	await ticks(40, func() -> void:
		player.velocity.y -= 20.0 / 60
		player.move_and_slide())
	return [player.position, player.velocity, player.get_real_velocity(), player.get_platform_velocity()]


func test_a_still_body_may_spin_its_surface() -> Array:
	tolerance = 0.08
	ground.constant_angular_velocity = Vector3(0, 1, 0)
	player.position.x = 2
	return [await slide(40)]


func test_it_rides_and_jumps_on_a_ferry() -> Array:
	var ferry := add(AnimatableBody3D.new(), box(4, 0.2, 4), Vector3(0, 1, 0))
	player.position.y = 1.12
	await slide(5)
	for tick in 90:
		await get_tree().physics_frame
		ferry.position.x = (tick + 1) * 0.05
		player.velocity.x *= int(not player.is_on_floor())
		player.velocity.y = 6.5 if tick == 20 else player.velocity.y - 20.0 / 60
		player.move_and_slide()
	await get_tree().process_frame
	return [player.position - ferry.position, player.get_real_velocity()]


func test_it_rides_a_floor_that_is_stretched_as_it_moves() -> void:
	var deck := add(StaticBody3D.new(), box(4, 0.2, 4), Vector3(0, 1, 0))
	player.position.y = 1.1
	await ticks(3, stand)
	await ticks(30, func() -> void:
		deck.position.x += 0.1
		deck.scale.z += 0.01
		stand())
	near("its slip", player.position.x, deck.position.x)


func test_without_gravity_it_rises_and_flies_off_a_step() -> Array:
	tolerance = 0.07
	add(StaticBody3D.new(), box(2, 0.3, 2), Vector3(0, 0.15, 0))
	player.position.y = 0.31
	await slide(5)
	var places := []
	for velocity: Vector3 in [AHEAD, Vector3(0, 0.5, 0)]:
		await ticks(30, func() -> void:
			player.velocity = velocity
			player.move_and_slide())
		places.append(player.position)
	return places


func test_floating_snapping_and_locked_axes() -> Array:
	player.position.y = 0.08
	player.apply_floor_snap()
	var answers := [player.position, int(player.is_on_floor())]
	player.axis_lock_linear_x = true
	answers.append(await slide(10, Vector3(3, 0, -3)))
	player.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	await slide(3)
	return answers + [int(player.is_on_floor()), int(player.is_on_wall())]


func test_a_ceiling_is_no_wall() -> Array:
	add(StaticBody3D.new(), box(9, 1, 9), Vector3(0, 2.6, 0))
	player.velocity.y = 6
	for tick in 10:
		await slide(1)
		if player.is_on_ceiling():
			break
	return [int(player.is_on_ceiling_only()), int(player.is_on_wall())]


func test_floor_max_angle_is_its_slope_limit() -> Array:
	ground.rotation_degrees.x = 35
	player.floor_max_angle = deg_to_rad(30)
	player.position.y = 0.3
	await slide(20)
	return [int(player.is_on_floor()), int(player.is_on_wall())]


func test_slow_motion() -> Array:
	Engine.time_scale = 0.25
	await slide(2)
	var place := await slide(20, AHEAD)
	Engine.time_scale = 1
	await slide(2)
	return [place]


func test_a_shot_pierces_and_looks_back_in_time() -> void:
	var walls := [-3, -30].map(func(z: int) -> Node: return add(StaticBody3D.new(), box(9, 9, 1), Vector3(0, 0, z)))
	var met := func(to: Vector3, radius: float, exclude: Array, ago: float) -> Array:
		var hits := world.cast_all(Vector3(0, 1, 2), to, radius, 0, exclude, ago)
		return hits.map(func(hit: Dictionary) -> Node: return hit.collider)
	world.keep_history(30)
	await slide(3)
	var far := Vector3(0, 1, -50)
	check("it pierces", met.call(far, 0, [], 0) == [player] + walls)
	check("it excludes", met.call(far, 0, [player, walls[0]], 0) == [walls[1]])
	check("a sphere holds both", met.call(Vector3(0, 1, 2), 2.5, [], 0) == [ground, player])
	await slide(20, Vector3(5, 0, 0))
	check("it has gone", met.call(far, 0, [], 0) == walls)
	check("it was there", met.call(far, 0, [], 19) == [player] + walls)
